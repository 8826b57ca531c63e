package selection

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/tags"
)

// Values suggests values, or list items, of a tag.
func (s *Service) Values(ctx context.Context, request ValuesRequest) (*ValueList, error) {
	view, err := s.deps.Open(ctx, Scope{Rules: []string{request.Rule}})
	if err != nil {
		return nil, err
	}
	gen := view.Gen
	tag, err := findTag(gen, request.Tag)
	if err != nil {
		return nil, err
	}
	limit := cmp.Or(request.Limit, DefaultLimit)
	if limit < 0 || limit > MaxValues {
		return nil, fault.Invalid("limit is %d; use 1 to %d", limit, MaxValues)
	}
	compiled, err := view.Compile(request.Rule)
	if err != nil {
		return nil, err
	}
	question := view.QuestionOf(request, append(rule.Tags(compiled.Cond), tag)...)
	return s.values.Get(ctx, gen.Names.Build, question, func(ctx context.Context) (*ValueList, error) {
		values, matching, err := s.table.commonest(ctx, gen, tag, compiled.Cond, tags.Fold(tags.Clean(request.Text)), limit)
		return &ValueList{Values: values, Truncated: matching > uint64(limit)}, err
	})
}

// commonest returns the first values that hold some folded text, and how many do.
func (d DayTable) commonest(ctx context.Context, gen *generation.Generation, tag *tags.Tag, cond rule.Cond, text string, limit int) (values []ValueCount, matching uint64, err error) {
	value := tag.Storage.Column
	if tag.Type == tags.List {
		value = "arrayJoin(arrayDistinct(" + value + "))"
	}
	from := fmt.Sprintf("FROM (SELECT %s AS value, count() AS products FROM %s WHERE %s AND NOT %s GROUP BY value)",
		value, chpush.From(gen, cond, tag), tosql.Where(cond), tag.MissingSQL())
	if text != "" && tag.Storage.Form != tags.Text {
		return d.commonestDecoded(ctx, gen, tag, from, text, limit)
	}
	order := "products DESC, value"
	if text != "" {
		place := fmt.Sprintf("position(%s, %s)", tags.FoldSQL("value"), sqltext.String(text))
		from, order = from+" WHERE "+place+" > 0", place+" > 1, "+order
	}
	values = []ValueCount{}
	sql := fmt.Sprintf("SELECT value, products, count() OVER () %s ORDER BY %s LIMIT %d", from, order, limit)
	err = d.Read(ctx, gen, sql, func(block []vector.Vector, row int) {
		values = append(values, ValueCount{Value: StoredAt(tag, &block[0], row).JSON(gen, tag), Count: block[1].Uint(row)})
		matching = block[2].Uint(row)
	})
	if err != nil {
		return nil, 0, fmt.Errorf("count the values of %q: %w", tag.Name, err)
	}
	return values, matching, nil
}

// commonestDecoded looks for the text in Go, which alone knows how a code is written.
func (d DayTable) commonestDecoded(ctx context.Context, gen *generation.Generation, tag *tags.Tag, from, text string, limit int) (values []ValueCount, matching uint64, err error) {
	starting, holding := []ValueCount{}, []ValueCount{}
	err = d.Read(ctx, gen, "SELECT value, products "+from+" ORDER BY products DESC, value", func(block []vector.Vector, row int) {
		value := StoredAt(tag, &block[0], row).JSON(gen, tag)
		place := strings.Index(tags.Fold(fmt.Sprint(value)), text)
		if place < 0 {
			return
		}
		matching++
		found := &holding
		if place == 0 {
			found = &starting
		}
		if len(*found) < limit {
			*found = append(*found, ValueCount{Value: value, Count: block[1].Uint(row)})
		}
	})
	if err != nil {
		return nil, 0, fmt.Errorf("search the values of %q: %w", tag.Name, err)
	}
	return append(starting, holding[:min(len(holding), limit-len(starting))]...), matching, nil
}
