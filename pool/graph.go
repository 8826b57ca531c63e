package pool

import (
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/fault"
)

// graph gives the pools that each pool names, in its latest version or its published one.
type graph map[string][]string

func readGraph(tx *gorm.DB) (graph, error) {
	rows, err := listPools(tx)
	g := make(graph, len(rows))
	for _, row := range rows {
		if g[row.Name] = row.Mentions.Pools; row.Standing != nil {
			g[row.Name] = distinct(slices.Concat(row.Mentions.Pools, row.Standing.Mentions.Pools))
		}
	}
	return g, err
}

func (g graph) users(name string) (users []string) {
	for user, used := range g {
		if user != name && slices.Contains(used, name) {
			users = append(users, user)
		}
	}
	return distinct(users)
}

// checkCycle refuses to let a pool name others that lead back to it.
func checkCycle(tx *gorm.DB, name string, uses []string) error {
	if len(uses) == 0 {
		return nil
	}
	g, err := readGraph(tx)
	if err != nil {
		return err
	}
	g[name] = uses
	seen := map[string]bool{}
	var walk func(path []string) error
	walk = func(path []string) error {
		for _, next := range g[path[len(path)-1]] {
			if next == name {
				return fault.Invalid("pools would form a cycle: %s -> %s; take one of these `in pool` conditions out", strings.Join(path, " -> "), name)
			}
			if !seen[next] {
				seen[next] = true
				if err := walk(append(path, next)); err != nil {
					return err
				}
			}
		}
		return nil
	}
	return walk([]string{name})
}

// waves orders pools so that each comes in a later wave than all that it names.
func waves(entries map[string]*entry, names []string) (waves [][]string) {
	depths := map[string]int{}
	var depth func(name string) int
	depth = func(name string) int {
		e := entries[name]
		if d, known := depths[name]; known || e == nil {
			return d
		}
		depths[name] = 0
		for _, used := range e.Mentions.Pools {
			depths[name] = max(depths[name], depth(used)+1)
		}
		return depths[name]
	}
	for _, name := range names {
		d := depth(name)
		for len(waves) <= d {
			waves = append(waves, nil)
		}
		waves[d] = append(waves[d], name)
	}
	return waves
}
