package people

import (
	"errors"
	"strings"
	"testing"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/auth/sso"
)

func TestConfigFaults(t *testing.T) {
	const site = "https://assort.example.com/"
	provider := func(issuer string, grant sso.Grant) sso.Config {
		return sso.Config{Issuer: issuer, ClientID: "assort", Groups: map[string]sso.Grant{"staff": grant}}
	}
	staff := sso.Grant{Role: auth.Viewer, Teams: []string{"toys"}}
	for _, test := range []struct {
		config Config
		want   string
	}{
		{Config{}, ""},
		{Config{PublicURL: site, TrustedProxies: []string{"10.0.0.0/8", "::1"}, OIDC: provider("https://id.example.com", staff)}, ""},
		{Config{PublicURL: "assort.example.com"}, "public_url: needs"},
		{Config{PublicURL: site + "assort"}, "public_url: needs"},
		{Config{TrustedProxies: []string{"proxy"}}, "trusted_proxies:"},
		{Config{SessionLifetime: 30}, "session_lifetime:"},
		{Config{OIDC: provider("https://id.example.com", staff)}, "oidc: needs public_url"},
		{Config{PublicURL: site, OIDC: provider("http://id.example.com", staff)}, "issuer: needs"},
		{Config{PublicURL: site, OIDC: provider("https://id.example.com", sso.Grant{Role: "boss"})}, "groups.staff.role:"},
		{Config{PublicURL: site, OIDC: provider("https://id.example.com", sso.Grant{})}, "admits nobody"},
	} {
		err := errors.Join(test.config.Validate(), test.config.OIDC.Validate())
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v, want %q", test.config, err, test.want)
		}
	}
}
