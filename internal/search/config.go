package search

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/fault"
)

// Config says how to reach the search engine and what to keep in it. With no
// URLs assort runs its own.
type Config struct {
	Enabled *bool    `yaml:"enabled"` // default true
	URLs    []string `yaml:"urls"`    // nodes of one cluster, asked in turn
	Prefix  string   `yaml:"prefix"`  // of index names; default "assort"
	Index   Tags     `yaml:"index"`   // tags to index besides those that assort picks
	// ProductsPerIndex is the size past which categories are spread over one
	// more index. The default is 5 million.
	ProductsPerIndex int  `yaml:"products_per_index"`
	Shards           int  `yaml:"shards"`   // the least of each index; default 1
	Replicas         *int `yaml:"replicas"` // of each shard, as far as there are nodes; default 1
	// Patience is how long a push waits for an engine that is away or overloaded. The default is 2 minutes.
	Patience time.Duration `yaml:"patience"`

	User     string `yaml:"user"`
	Password string `yaml:"password"`
	APIKey   string `yaml:"api_key"` // in its base64 form
	CAFile   string `yaml:"ca_file"`
}

// Tags is a list of tags' names, or the word "all".
type Tags struct {
	All   bool
	Names []string
}

// UnmarshalYAML reads either spelling.
func (t *Tags) UnmarshalYAML(read func(any) error) error {
	var word string
	if read(&word) == nil && word == "all" {
		t.All = true
		return nil
	}
	if read(&t.Names) != nil {
		return errors.New("index must be a list of tags, such as [price], or the word all")
	}
	return nil
}

// On reports whether a search engine is wanted.
func (c Config) On() bool { return c.Enabled == nil || *c.Enabled }

// WithDefaults fills in the settings that were left out.
func (c Config) WithDefaults() Config {
	c.Prefix = cmp.Or(c.Prefix, "assort")
	c.ProductsPerIndex = cmp.Or(c.ProductsPerIndex, 5_000_000)
	c.Replicas, c.Patience = cmp.Or(c.Replicas, new(1)), cmp.Or(c.Patience, 2*time.Minute)
	return c
}

// maxShards is the engines' limit for one index.
const maxShards = 1024

var validPrefix = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)

// Validate reports every fault in the settings.
func (c Config) Validate() error {
	c = c.WithDefaults()
	_, err := c.nodes()
	faults := []error{err}
	if !validPrefix.MatchString(c.Prefix) {
		faults = append(faults, fault.Setting("prefix",
			"%q cannot start an index name; use up to 64 of a-z, 0-9, '.', '_' and '-', with a letter or digit first", c.Prefix))
	}
	if c.ProductsPerIndex < 0 {
		faults = append(faults, fault.Setting("products_per_index", "is %d; use 1 or more", c.ProductsPerIndex))
	}
	if c.Shards < 0 || c.Shards > maxShards {
		faults = append(faults, fault.Setting("shards", "is %d; use 1 to %d", c.Shards, maxShards))
	}
	if *c.Replicas < 0 {
		faults = append(faults, fault.Setting("replicas", "is %d; use 0 or more", *c.Replicas))
	}
	if c.Patience < 0 {
		faults = append(faults, fault.Setting("patience", "is negative; use a time such as 2m"))
	}
	switch {
	case c.APIKey != "" && c.User+c.Password != "":
		faults = append(faults, fault.Setting("api_key", "give either this or `user` and `password`, not both"))
	case c.User == "" && c.Password != "":
		faults = append(faults, fault.Setting("password", "needs `user` too"))
	case c.User != "" && c.Password == "":
		faults = append(faults, fault.Setting("user", "needs `password` too"))
	}
	return errors.Join(faults...)
}

func (c Config) nodes() ([]*url.URL, error) {
	nodes := make([]*url.URL, len(c.URLs))
	for i, text := range c.URLs {
		node, err := url.Parse(text)
		if err != nil || node.Hostname() == "" || node.Scheme != "http" && node.Scheme != "https" {
			// The text is not quoted, since it may hold a password.
			return nil, fault.Setting("urls", "entry %d is not a URL such as http://127.0.0.1:9200", i+1)
		}
		node.Path = strings.TrimRight(node.Path, "/")
		nodes[i] = node
	}
	return nodes, nil
}
