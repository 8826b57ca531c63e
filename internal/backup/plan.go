package backup

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/widetable/daystore"
)

const (
	clonePrefix = "backup_"
	lookupRole  = generation.EventsRole + "_lookup"
	// sourceMark stands for a dictionary's SOURCE, which holds a database's name and password.
	sourceMark = "SOURCE()"
)

// part is a table to copy.
type part struct {
	table
	stored string // the table that has its rows now
	from   string // which of them to copy; "" for a dictionary
	least  uint64 // how many there must be
}

// listed is a table or a dictionary as ClickHouse describes it.
type listed struct{ name, engine, create string }

func (t listed) drop() string {
	if t.engine == "Dictionary" {
		return "DROP DICTIONARY IF EXISTS " + t.name + " SYNC"
	}
	return "DROP TABLE IF EXISTS " + t.name + " SYNC"
}

// list returns an instance's tables, and then its dictionaries.
func list(ctx context.Context, db *clickhouse.DB, instance string) (all []listed, err error) {
	var t listed
	err = db.Each(ctx, "SELECT name, engine, create_table_query FROM system.tables WHERE database = currentDatabase() AND position(name, "+
		sqltext.String("_"+instance)+") > 0 ORDER BY engine = 'Dictionary', name", func() error {
		all = append(all, t)
		return nil
	}, &t.name, &t.engine, &t.create)
	return all, err
}

func dropAll(ctx context.Context, db *clickhouse.DB, instance, prefix string) error {
	all, err := list(ctx, db, instance)
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"max_table_size_to_drop": 0})
	for _, t := range slices.Backward(all) {
		if err == nil && strings.HasPrefix(t.name, prefix) {
			err = db.Exec(ctx, t.drop())
		}
	}
	return err
}

func (s *Source) dropClones(ctx context.Context) error {
	return dropAll(ctx, s.DB, s.Store.Instance(), clonePrefix)
}

// needed returns the tables that a moment cannot do without, and what to copy of each.
func needed(moment *meta.Moment) (map[string]part, error) {
	parts, days := map[string]part{}, map[string][]daystore.Day{}
	for _, gen := range moment.Generations {
		day := part{from: gen.Table()}
		var err error
		if day.Generation, err = json.Marshal(gen); err != nil {
			return nil, err
		}
		if !gen.Archived {
			day.least = gen.Products
		}
		numbers := gen.Names.NumbersTable()
		parts[gen.Table()], parts[numbers] = day, part{from: numbers, least: max(gen.Products, parts[numbers].least)}
		for _, source := range gen.Sources {
			if load := source.Loaded; load != nil {
				days[load.Table] = append(days[load.Table], source.Days...)
				days[load.Daily.Table] = append(days[load.Daily.Table], load.Daily.Days...)
			}
		}
	}
	delete(days, "")
	for name, read := range days {
		p, counted := part{from: daystore.From(name, read)}, map[[2]int64]bool{}
		for _, day := range read {
			if partition := [2]int64{int64(day.Day), day.Version}; !counted[partition] {
				p.least, counted[partition] = p.least+day.Rows, true
			}
		}
		parts[name] = p
	}
	return parts, nil
}

// plan says what to copy, and clones the tables of streams, which must be paused.
func (s *Source) plan(ctx context.Context, moment *meta.Moment) (parts []part, err error) {
	instance := s.Store.Instance()
	all, err := list(ctx, s.DB, instance)
	if err != nil {
		return nil, err
	}
	wanted, err := needed(moment)
	if err != nil {
		return nil, err
	}
	for _, t := range all {
		p, named := wanted[t.name]
		delete(wanted, t.name)
		p.Name, p.stored = t.name, t.name
		kind, _, _ := strings.Cut(t.name, "_")
		build, role, ofBuild := generation.ParseTable(instance, t.name)
		kept := slices.ContainsFunc(moment.Generations, func(g *generation.Generation) bool { return g.Names.Build == build && !g.Archived })
		switch {
		case named:
		case kind == "numbers", kind == "visitors", // later numbers do no harm
			ofBuild && kept && (role == generation.DatesRole || strings.HasPrefix(role, lookupRole)),
			ofBuild && role == generation.RejectsRole && slices.Contains(moment.Ended, build):
			p.from = t.name
		case kind == "reads": // a file dated past the log's end would hide the updates that come next
			p.from = fmt.Sprintf("%s WHERE position <= %d", t.name, moment.LivePosition)
		case kind == "stream" && strings.HasSuffix(t.engine, "MergeTree"):
			p.stored = clonePrefix + t.name
			p.from = p.stored + " FINAL"
			if err := s.DB.Exec(ctx, "CREATE TABLE "+p.stored+" CLONE AS "+t.name); err != nil {
				return nil, fmt.Errorf("clone table %s: %w", t.name, err)
			}
		default:
			continue
		}
		if err := p.define(t); err != nil {
			return nil, err
		}
		parts = append(parts, p)
	}
	for name, p := range wanted {
		if p.least > 0 || p.Generation != nil {
			return nil, fmt.Errorf("ClickHouse has lost table %s, so a backup would not restore; `assort doctor` says what to do", name)
		}
	}
	return parts, nil
}

var dictionarySource = regexp.MustCompile(`SOURCE\(CLICKHOUSE\(.* TABLE '(\w+)'.*\)\) (LIFETIME|LAYOUT)`)

func (p *part) define(t listed) error {
	if p.Generation != nil {
		return nil
	}
	_, p.Definition, _ = strings.Cut(t.create, "."+t.name+" ")
	if t.engine != "Dictionary" {
		return nil
	}
	found := dictionarySource.FindStringSubmatch(p.Definition)
	if found == nil {
		return fmt.Errorf("the source of dictionary %s is not a table", t.name)
	}
	p.from, p.Source, p.Definition = "", found[1], strings.Replace(p.Definition, found[0], sourceMark+" "+found[2], 1)
	return nil
}
