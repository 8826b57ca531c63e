package backup

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/widetable/daystore"
)

const (
	clonePrefix = "backup_"
	lookupRole  = generation.EventsRole + "_lookup"
)

// part is a table to copy.
type part struct {
	table
	stored string          // the table that has its rows now
	from   string          // which of them to copy; "" for a dictionary
	least  uint64          // how many there must be
	need   clickhouse.Need // of a day table or an archive, which any cluster may have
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

// needed returns the tables that a moment cannot do without, and what to copy of each.
func needed(moment *meta.Moment) (map[string]part, error) {
	parts, days := map[string]part{}, map[string][]daystore.Day{}
	for _, gen := range moment.Generations {
		day := part{from: gen.Table(), least: gen.Need().Rows, need: gen.Need()}
		var err error
		if day.Generation, err = json.Marshal(gen); err != nil {
			return nil, err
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
func (s *Source) plan(ctx context.Context, db *clickhouse.DB, moment *meta.Moment) (parts []part, err error) {
	instance := s.Store.Instance()
	all, err := list(ctx, db, instance)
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
		if p.Generation == nil {
			p.Definition = copies.Define(t.name, t.create)
		}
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
			if err := copies.Clone(ctx, db, t.name, p.Definition, p.stored); err != nil {
				return nil, fmt.Errorf("clone table %s: %w", t.name, err)
			}
		default:
			continue
		}
		if p.Definition.IsDictionary() {
			p.from = ""
		}
		parts = append(parts, p)
	}
	for name, p := range wanted {
		if p.Name, p.stored = name, name; p.Generation != nil && !db.Lone() { // another server may have it
			parts = append(parts, p)
		} else if p.least > 0 || p.Generation != nil {
			return nil, fmt.Errorf("ClickHouse has lost table %s, so a backup would not restore; `assort doctor` says what to do", name)
		}
	}
	return parts, nil
}
