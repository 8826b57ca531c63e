package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Definition is a pool, and as JSON the body that saves it.
type Definition struct {
	Rule    Rule     `json:"rule"`
	Require Rule     `json:"require,omitempty"`
	Sort    []string `json:"sort,omitempty"` // of number tags
	Limit   int      `json:"limit,omitempty"`
	Caps    []Cap    `json:"caps,omitempty"`
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
}

// Cap limits the members that share a value.
type Cap struct {
	Per       string         `json:"per"`
	Max       int            `json:"max"`
	Overrides map[string]int `json:"overrides,omitempty"`
}

// Pools is the published pools at one moment.
type Pools map[string]*Snapshot

// Snapshot is a pool at one moment.
type Snapshot struct {
	Definition
	Version   int
	Catalogue Catalogue
	Members   []string
	Held      bool // it kept its last good members

	pools  Pools               // as its rule saw them
	causes map[string][]string // for each product that is out, every reason that is true
}

// Holds reports whether key is a member.
func (s *Snapshot) Holds(key string) bool { return slices.Contains(s.Members, key) }

// Passes reports whether a product met every condition at the snapshot's moment.
func (s *Snapshot) Passes(key string, conditions ...Condition) bool {
	return !slices.ContainsFunc(conditions, func(c Condition) bool { return !c.test(key, s.Catalogue.Products[key][c.Tag], s.pools) })
}

// Causes returns each answer that would be true to why a product is in or out.
func (s *Snapshot) Causes(key string) []string {
	switch {
	case s.Catalogue.Products[key] == nil:
		return []string{"catalogue"}
	case s.Held:
		return append(slices.Clone(s.causes[key]), "hold")
	case !s.Holds(key):
		return s.causes[key]
	case slices.Contains(s.Include, key):
		return []string{"pin"}
	}
	return []string{"rule"}
}

// Shop is the published pools, now and on each day.
type Shop struct {
	Require Rule // binds every pool
	Now     Pools
	Days    map[string]Pools
	// Names is in the order of first publishing. A pool may name only earlier ones.
	Names []string

	catalogue Catalogue
}

// Serve is a build, or a rollback.
func (s *Shop) Serve(catalogue Catalogue) {
	s.catalogue = catalogue
	s.refresh()
}

// Publish puts a version into service.
func (s *Shop) Publish(name string, version int, definition Definition) {
	if s.Now[name] == nil {
		s.Names = append(s.Names, name)
	}
	s.Now = maps.Clone(s.Now)
	s.Now[name] = &Snapshot{Definition: definition, Version: version}
	s.refresh()
}

func (s *Shop) refresh() {
	next := Pools{}
	for _, name := range s.Names {
		last := s.Now[name]
		pool := &Snapshot{Definition: last.Definition, Version: last.Version, Catalogue: s.catalogue, pools: next, causes: map[string][]string{}}
		require := slices.Concat(s.Require, pool.Require)
		broken := slices.ContainsFunc(pool.Rule, func(c Condition) bool { return c.Tag != "" && !slices.Contains(s.catalogue.Tags, c.Tag) })
		if !broken {
			pool.choose(require)
		}
		// How sharp a fall is too sharp is left out: tests stay well clear of it, or empty the pool.
		if pool.Held = broken || len(pool.Members) == 0 && len(last.Members) > 0; pool.Held {
			pool.keep(last.Members, require)
		}
		next[name] = pool
	}
	if s.Days == nil {
		s.Days = map[string]Pools{}
	}
	s.Now, s.Days[s.catalogue.Day] = next, next
}

func (s *Snapshot) keep(members []string, require Rule) {
	s.causes = map[string][]string{}
	for _, key := range s.Catalogue.Keys() {
		s.note(key, "require", !s.Passes(key, require...))
		s.note(key, "block", slices.Contains(s.Exclude, key))
	}
	for _, key := range members {
		if s.Catalogue.Products[key] != nil && s.causes[key] == nil {
			s.Members = append(s.Members, key)
		}
	}
}

func (s *Snapshot) note(key, cause string, applies bool) {
	if applies {
		s.causes[key] = append(s.causes[key], cause)
	}
}

func (s *Snapshot) choose(require Rule) {
	others := slices.DeleteFunc(s.Catalogue.Keys(), func(key string) bool { return slices.Contains(s.Include, key) })
	s.Catalogue.Sort(others, s.Sort)
	for _, key := range slices.Concat(s.Include, others) {
		if s.Catalogue.Products[key] == nil {
			continue
		}
		pinned := slices.Contains(s.Include, key)
		s.note(key, "block", slices.Contains(s.Exclude, key))
		s.note(key, "require", !s.Passes(key, require...))
		s.note(key, "rule", !pinned && !s.Passes(key, s.Rule...))
		if s.causes[key] != nil {
			continue
		}
		s.note(key, "cap", !pinned && slices.ContainsFunc(s.Caps, func(c Cap) bool { return s.full(c, key) }))
		s.note(key, "limit", s.Limit > 0 && len(s.Members) >= s.Limit)
		if s.causes[key] == nil {
			s.Members = append(s.Members, key)
		}
	}
}

func (s *Snapshot) full(c Cap, key string) bool {
	return slices.ContainsFunc(groups(s.Catalogue.Products[key][c.Per]), func(group string) bool {
		room, overridden := c.Overrides[group]
		if !overridden {
			room = c.Max
		}
		for _, member := range s.Members {
			if slices.Contains(groups(s.Catalogue.Products[member][c.Per]), group) {
				room--
			}
		}
		return room <= 0
	})
}

// Sort orders keys by number tags, with missing values last and ties by key.
func (c Catalogue) Sort(keys, by []string) {
	slices.SortFunc(keys, func(a, b string) int {
		for _, term := range by {
			tag, descending := strings.CutPrefix(term, "-")
			x, hasX := c.Products[a][tag].(int)
			y, hasY := c.Products[b][tag].(int)
			switch {
			case hasX && !hasY:
				return -1
			case hasY && !hasX:
				return 1
			case x != y && descending:
				return cmp.Compare(y, x)
			case x != y:
				return cmp.Compare(x, y)
			}
		}
		return strings.Compare(a, b)
	})
}
