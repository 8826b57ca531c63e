package advisor

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/querylog"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/olap/rollup"
	"github.com/assort-dev/assort/tags"
)

const (
	// perKind bounds the suggestions of one kind for one source.
	perKind = 3
	// rowsPerCell is how many rows a rollup must sum up in each of its own, to be worth having.
	rowsPerCell = 4
)

// quote writes names as JSON, which YAML reads alike.
func quote(names any) string {
	text, _ := json.Marshal(names) // they are plain text
	return string(text)
}

// adviseLayout sorts a source by the column that costs most to filter by, and indexes the next.
func adviseLayout(source *generation.Events, entries []querylog.Entry) (suggestions []Recommendation) {
	ranked := rank(entries, func(entry querylog.Entry) (lists [][]string) {
		for _, name := range entry.Filtered {
			// Rows are by day and by product already.
			if isOwn(source, name) && name != source.Time && name != source.Key {
				lists = append(lists, []string{name})
			}
		}
		return lists
	})
	load, indexed := source.Loaded, slices.Clone(source.Loaded.Indexed)
	for i, c := range ranked {
		name := c.names[0]
		s := Recommendation{Source: source.Name, Names: c.names, Evidence: c.Evidence}
		setting := func(key string, names []string) string {
			return fmt.Sprintf("sources:\n  - name: %s\n    %s: %s\n", quote(source.Name), key, quote(names))
		}
		switch {
		case slices.Index(load.OrderBy, name) == 0 || slices.Contains(indexed, name):
			continue
		case i == 0 && len(load.OrderBy) == 0 && source.Columns.Lookup(name).Type != tags.List:
			s.Kind, s.Config = SortKey, setting("order_by", c.names)
			s.Reason = fmt.Sprintf("%v pick rows by %s; with each day sorted by it, they would read only those.", c.Evidence, name)
		case len(indexed)-len(load.Indexed) < perKind:
			indexed = append(indexed, name)
			s.Kind, s.Config = SkipIndex, setting("skip_index", indexed)
			s.Reason = fmt.Sprintf("%v pick rows by %s; an index would skip the blocks that have none, which pays where a value is rare.", c.Evidence, name)
		default:
			continue
		}
		suggestions = append(suggestions, s)
	}
	return suggestions
}

// adviseRollups suggests those that would have answered in place of raw rows, and are much smaller.
func (a *Advisor) adviseRollups(ctx context.Context, gen *generation.Generation, source *generation.Events, served []rollup.Summary, entries []querylog.Entry) (suggestions []Recommendation, err error) {
	// Naming one rollup turns off those that are chosen unasked, so they are named too.
	all := [][]string{}
	for _, r := range served {
		if r.Source == source.Name {
			all = append(all, append([]string{}, r.Dimensions...))
		}
	}
	ranked := rank(entries, func(entry querylog.Entry) [][]string {
		if !entry.Rollable {
			return nil
		}
		names := []string{}
		for _, name := range entry.Grouped {
			if bare := strings.TrimPrefix(name, "products."); source.Columns.Lookup(name) == nil && source.Columns.Lookup(bare) == nil {
				name = bare
			}
			names = append(names, name)
		}
		return [][]string{names}
	})
	for _, c := range ranked[:min(len(ranked), 2*perKind)] {
		covers := func(dimensions []string) bool {
			return !slices.ContainsFunc(c.names, func(name string) bool { return !slices.Contains(dimensions, name) })
		}
		if len(suggestions) == perKind || slices.ContainsFunc(all, covers) {
			continue
		}
		rows, cells, err := a.sizeUp(ctx, gen, source, c.names)
		if err != nil {
			return nil, err
		}
		if cells == 0 || rows < cells*rowsPerCell {
			continue
		}
		all = append(all, c.names)
		suggestions = append(suggestions, Recommendation{
			Kind: Rollup, Source: source.Name, Names: c.names, Evidence: c.Evidence,
			Reason: fmt.Sprintf("%v read raw rows by %s; a rollup would have about 1 row for every %d of them.",
				c.Evidence, strings.Join(append(slices.Clone(c.names), "day"), ", "), rows/cells),
			Config: fmt.Sprintf("rollups:\n  sources:\n    %s: %s\n", quote(source.Name), quote(all)),
		})
	}
	return suggestions, nil
}

// sizeUp counts the rows of the latest days, and those that a rollup would have. A name that is gone gives none.
func (a *Advisor) sizeUp(ctx context.Context, gen *generation.Generation, source *generation.Events, names []string) (rows, cells uint64, err error) {
	const sampleDays = 7
	keys, joined := []string{generation.DayColumn}, []string{generation.NumberColumn}
	for _, name := range names {
		if column := source.Columns.Lookup(name); column != nil {
			keys = append(keys, column.Storage.Column)
		} else if tag := gen.Catalogue.Lookup(strings.TrimPrefix(name, "products.")); tag != nil {
			keys = append(keys, fmt.Sprintf("joined%d", len(joined)))
			joined = append(joined, tag.Storage.Column+" AS "+keys[len(keys)-1])
		} else {
			return 0, 0, nil
		}
	}
	if len(source.Days) == 0 {
		return 0, 0, nil
	}
	query := fmt.Sprintf("SELECT count(), uniq(%s) FROM %s AS events LEFT ANY JOIN (SELECT %s FROM %s) AS products USING (%s) WHERE %s >= %d",
		sqltext.Join(keys, func(key string) string { return "ifNull(toString(" + key + "), '')" }), source.From, strings.Join(joined, ", "), gen.Table(),
		generation.NumberColumn, generation.DayColumn, int32(source.Days[max(len(source.Days)-sampleDays, 0)].Day))
	err = copies.Of(a.DB).Read(ctx, func(ctx context.Context, on copies.Copy) error {
		return on.Holding(gen.Need()).Do(ctx, func(ctx context.Context, on *clickhouse.DB) error { return on.Row(ctx, query, &rows, &cells) })
	})
	return rows, cells, err
}

// adviseSearch names the tags whose absence from the search engine sent a search of text to ClickHouse.
func adviseSearch(gen *generation.Generation, configured search.Tags, entries []querylog.Entry) (suggestions []Recommendation) {
	ranked := rank(entries, func(entry querylog.Entry) [][]string {
		var lacking []string
		searches := false
		for _, name := range slices.Concat(entry.Tags, entry.Sorted) {
			tag := gen.Catalogue.Lookup(name)
			if tag == nil {
				return nil
			}
			text := slices.Contains(entry.Matched, name) && tag.Type == tags.String && tag.Storage.Form == tags.Text
			held := tag.Search.Field || tag.Search.Packed && !slices.Contains(entry.Sorted, name)
			if searches = searches || text; !tag.Live && (text && !tag.Search.Text || !text && !held) {
				lacking = append(lacking, tag.Name)
			}
		}
		if !searches || len(lacking) == 0 || configured.All || len(gen.Indices) == 0 {
			return nil
		}
		return [][]string{slices.Compact(slices.Sorted(slices.Values(lacking)))}
	})
	all := slices.Clone(configured.Names)
	for _, c := range ranked[:min(len(ranked), perKind)] {
		all = slices.Compact(slices.Sorted(slices.Values(append(all, c.names...))))
		suggestions = append(suggestions, Recommendation{
			Kind: SearchIndex, Source: "products", Names: c.names, Evidence: c.Evidence,
			Reason: fmt.Sprintf("%v searched text in ClickHouse because the search engine lacks %s.", c.Evidence, strings.Join(c.names, " and ")),
			Config: fmt.Sprintf("search:\n  index: %s\n", quote(all)),
		})
	}
	return suggestions
}
