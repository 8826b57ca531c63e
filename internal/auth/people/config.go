package people

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/auth/sso"
	"github.com/assort-dev/assort/internal/fault"
)

const (
	defaultSessionLifetime = 12 * time.Hour
	defaultTokenRate       = 20_000
)

// CallbackPath is where an identity provider sends browsers back to.
const CallbackPath = "/auth/oidc/callback"

// Config is how people reach assort and sign in. The zero Config is the default.
type Config struct {
	PublicURL       string        `yaml:"public_url"`      // where browsers find assort
	TrustedProxies  []string      `yaml:"trusted_proxies"` // addresses or networks whose X-Forwarded-For is believed
	SessionLifetime time.Duration `yaml:"session_lifetime"`
	TokenRate       int           `yaml:"token_rate"` // requests a second, for tokens with no rate of their own
	OIDC            sso.Config    `yaml:"oidc"`
}

// Origin returns the public URL as a browser names it, or "" if there is none.
func (c Config) Origin() string { return strings.ToLower(strings.TrimSuffix(c.PublicURL, "/")) }

// Validate returns joined *fault.SettingError. OIDC has its own Validate.
func (c Config) Validate() error {
	var faults []error
	if c.PublicURL != "" {
		u, err := url.Parse(c.Origin())
		if err != nil || u.Host == "" || (c.Origin() != "https://"+u.Host && c.Origin() != "http://"+u.Host) {
			faults = append(faults, fault.Setting("public_url", "needs an address with no path, such as https://assort.example.com"))
		}
	} else if c.OIDC.Issuer != "" {
		faults = append(faults, fault.Setting("oidc", "needs public_url beside it, for the provider to send people back to"))
	}
	for _, proxy := range c.TrustedProxies {
		_, notNetwork := netip.ParsePrefix(proxy)
		if address, err := netip.ParseAddr(proxy); notNetwork != nil && (err != nil || address.Zone() != "") {
			faults = append(faults, fault.Setting("trusted_proxies", "%q is neither an address nor a network such as 10.0.0.0/8", proxy))
		}
	}
	if c.SessionLifetime != 0 && c.SessionLifetime < time.Minute {
		faults = append(faults, fault.Setting("session_lifetime", "is %v; use 1m or more", c.SessionLifetime))
	}
	if c.TokenRate < 0 {
		faults = append(faults, fault.Setting("token_rate", "is %d; use 1 or more", c.TokenRate))
	}
	return errors.Join(faults...)
}
