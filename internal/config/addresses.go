package config

import (
	"maps"
	"regexp"
	"slices"
)

// misplaced lists the ways in which a secret gets into an address. Errors and
// reports name addresses, so these are refused before anything can repeat them.
var misplaced = []struct {
	setting, value *regexp.Regexp
	problem        string
}{
	{
		regexp.MustCompile(`^(clickhouse(\.clusters\.\d+)?\.addresses|(live|streams\.\d+)\.kafka\.brokers)\.\d+$`), regexp.MustCompile(`[@/?]|:[^:\]]*[^\d:\]][^:\]]*$`),
		"needs a host:port alone, with the port in digits; credentials go under `user` and `password`",
	},
	{
		// With a bare / ? or # in the password, its start would be taken for a host or port.
		regexp.MustCompile(`^(search\.urls\.\d+|cache\.redis)$`), regexp.MustCompile(`://.*[/?#].*@|^[^/]*[?#].*@|^[^/]*/[^/].*@`),
		"has an @ after its host; percent-encode signs such as / ? and # in the password",
	},
	{regexp.MustCompile(`^access\.oidc\.issuer$`), regexp.MustCompile(`[@?]`), "needs the provider's address alone; its secret goes under `client_secret`"},
	{
		regexp.MustCompile(`^(products|(sources|streams)\.\d+)(\.lookup\.\d+)?\.(path|ready)$`), regexp.MustCompile(`://[^/]*[:@]|(?i)^https?://|[?&]X-Amz-`),
		"needs a local path or s3://BUCKET/KEY alone; the keys go under `s3`",
	},
}

// checkAddresses comes before other checks, which then say no more of what it has refused.
func (d *document) checkAddresses() {
	for _, path := range slices.Sorted(maps.Keys(d.nodes)) {
		for _, way := range misplaced {
			if way.setting.MatchString(path) && way.value.MatchString(d.nodes[path].Value) && !slices.Contains(d.broken, path) {
				d.refuse(path, way.problem)
			}
		}
	}
}
