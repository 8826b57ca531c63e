package ingest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/tags"
)

// check rejects each row for the first check that it fails. ClickHouse judges,
// so that a rule means here exactly what it means in a query.
func (s *stream) check(ctx context.Context, r *typedRows, l layout) error {
	rows := r.sound()
	if len(s.Checks) == 0 || len(rows) == 0 {
		return nil
	}
	columns, _, err := s.catalogue(ctx, l, func(c column) string { return c.Slots[0].Name })
	if err != nil {
		return err
	}
	var branches strings.Builder
	reasons := make([]string, len(s.Checks))
	for i, check := range s.Checks {
		passes, err := s.condition(check.Rule, columns)
		if reasons[i] = fmt.Sprintf("fails the check %q: %s", check.Name, check.Rule); err != nil {
			passes, reasons[i] = "0", fmt.Sprintf("the check %q cannot be made: %v", check.Name, err)
		}
		fmt.Fprintf(&branches, "NOT %s, %d, ", passes, i+1)
	}
	places := make(proto.ColUInt32, len(rows))
	for i, row := range rows {
		places[i] = uint32(row)
	}
	sent := slices.DeleteFunc(r.input(rows, s.zone), func(c proto.InputColumn) bool { return !strings.Contains(branches.String(), c.Name) })
	sql := fmt.Sprintf("SELECT place, multiIf(%s0) AS failed FROM %s WHERE failed > 0", &branches, clickhouse.Sent)
	sent = append(sent, proto.InputColumn{Name: "place", Data: places})
	return s.home.Read(ctx, func(ctx context.Context, on copies.Copy) error { // which has the lookups
		return on.ReadWith(ctx, sql, sent, func(block []vector.Vector) error {
			for i, row := range block[0].U32 {
				r.reject(int(row), reasons[block[1].Uint(i)-1])
			}
			return nil
		})
	})
}

// condition translates a rule over the stream's columns. One that no row has had yet is missing.
func (s *stream) condition(text string, columns *tags.Catalogue) (string, error) {
	columns = tags.NewCatalogue(columns.Tags...)
	for name, kind := range typesIn(text, false) {
		if columns.Lookup(name) == nil {
			absent := slot{Type: kind}
			columns.Add(absent.tag(name, fmt.Sprintf("defaultValueOfTypeName('%s')", absent.sqlType())))
		}
	}
	compiled, err := rule.Compile(text, rule.Env{Catalogue: columns, Today: tags.DateOf(s.now().In(s.zone)), Zone: s.zone})
	if err != nil {
		return "", err
	}
	return tosql.Where(compiled.Cond), nil
}

// typesIn gives each column of a rule a type that the rule would accept. With
// sure, it gives only those that are compared with a number.
func typesIn(text string, sure bool) map[string]tags.Type {
	types := map[string]tags.Type{}
	var visit func(rule.Node)
	visit = func(node rule.Node) {
		switch n := node.(type) {
		case *rule.Junction:
			for _, part := range n.Nodes {
				visit(part)
			}
		case *rule.Negation:
			visit(n.Node)
		case *rule.Brackets:
			visit(n.Node)
		case *rule.Test:
			kind := typeOf(n)
			if name := tags.Key(n.Tag); (!sure || kind == tags.Int) && (types[name] == "" || n.Op != rule.OpMissing) {
				types[name] = kind
			}
		}
	}
	if parsed, err := rule.Parse(text); err == nil {
		visit(parsed.Root)
	}
	return types
}

func typeOf(test *rule.Test) tags.Type {
	switch test.Op {
	case rule.OpMissing:
		return tags.String
	case rule.OpFlag:
		return tags.Bool
	case rule.OpWithin:
		return tags.Day
	case rule.OpHasAll, rule.OpHasAny, rule.OpHasNone:
		return tags.List
	}
	kinds := map[rule.LiteralKind]tags.Type{rule.TextLiteral: tags.String, rule.NumberLiteral: tags.Int, rule.BoolLiteral: tags.Bool, rule.TodayLiteral: tags.Day}
	return kinds[test.Values[0].Kind]
}
