package sso

import (
	"errors"
	"maps"
	"net/netip"
	"net/url"
	"slices"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
)

// Config names an OpenID Connect provider, and says whom it admits.
type Config struct {
	Issuer       string   `yaml:"issuer"` // "" for no provider
	ClientID     string   `yaml:"client_id"`
	ClientSecret string   `yaml:"client_secret"`
	CAFile       string   `yaml:"ca_file"`
	Scopes       []string `yaml:"scopes"` // besides openid, profile and email

	GroupsClaim string           `yaml:"groups_claim"` // default "groups"
	Groups      map[string]Grant `yaml:"groups"`
	DefaultRole auth.Role        `yaml:"default_role"` // "" admits only the groups that have a role
}

// Grant is what the members of a group get.
type Grant struct {
	Role  auth.Role `yaml:"role"`
	Teams []string  `yaml:"teams"`
}

// Validate returns joined *fault.SettingError.
func (c Config) Validate() error {
	if c.Issuer == "" && c.ClientID == "" && len(c.Groups) == 0 && c.DefaultRole == "" {
		return nil
	}
	var faults []error
	report := func(path string, err error) {
		if err != nil {
			faults = append(faults, fault.Setting(path, "%v", err))
		}
	}
	if !protected(c.Issuer) {
		report("issuer", errors.New("needs the provider's https:// address; http:// will do only on this machine"))
	}
	if c.ClientID == "" {
		report("client_id", errors.New("needs the id that the provider gave assort"))
	}
	admits := c.DefaultRole != ""
	if admits {
		report("default_role", c.DefaultRole.Check())
	}
	for _, group := range slices.Sorted(maps.Keys(c.Groups)) {
		if role := c.Groups[group].Role; role != "" {
			admits = true
			report("groups."+group+".role", role.Check())
		}
		for _, team := range c.Groups[group].Teams {
			report("groups."+group+".teams", auth.CheckName("team", team))
		}
	}
	if !admits {
		report("groups", errors.New("admits nobody; give a group a role, or set default_role"))
	}
	return errors.Join(faults...)
}

func protected(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return parsed.Scheme == "https" || parsed.Scheme == "http" && (ip.IsLoopback() || parsed.Hostname() == "localhost")
}

// grant gives the highest role of the groups, and all their teams.
func (c Config) grant(groups []string) Grant {
	all := Grant{Role: c.DefaultRole}
	for _, group := range groups {
		one := c.Groups[group]
		if one.Role.AtLeast(all.Role) {
			all.Role = one.Role
		}
		all.Teams = append(all.Teams, one.Teams...)
	}
	return all
}
