package ingest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/tags"
)

const fnCount = "count"

// function is what a feature or an alert computes.
type function struct {
	sql        string    // of a value and the condition for its rows
	numeric    bool      // it is of numbers
	result     tags.Type // of a feature's tag, unless the config says otherwise
	zeroOfNone bool      // it is 0 without rows, and not missing
}

var functions = map[string]function{
	fnCount:          {sql: "countIf(%s, %s)", result: tags.Int, zeroOfNone: true},
	"count_distinct": {sql: "uniqExactIf(%s, %s)", result: tags.Int, zeroOfNone: true},
	"sum":            {sql: "ifNull(sumIf(%s, %s), 0)", numeric: true, result: tags.Decimal, zeroOfNone: true},
	"avg":            {sql: "avgOrNullIf(%s, %s)", numeric: true, result: tags.Float},
	"min":            {sql: "minOrNullIf(%s, %s)", numeric: true, result: tags.Decimal},
	"max":            {sql: "maxOrNullIf(%s, %s)", numeric: true, result: tags.Decimal},
}

func (c Config) measures() []Measure {
	measures := slices.Collect(maps.Values(c.Features))
	for _, alert := range c.Alerts {
		measures = append(measures, alert.Measure)
	}
	return measures
}

// measureSQL gives a measure's value at now as text, which is empty if it has none.
func (s *stream) measureSQL(m Measure, columns *tags.Catalogue, now time.Time) (string, error) {
	where, err := s.condition(m.Where, columns)
	if err != nil {
		return "", fmt.Errorf("where: %w", err)
	}
	where = fmt.Sprintf("time >= %d AND %s", m.Window.start(now, s.zone).UnixMicro(), where)
	fn, value := functions[m.Fn], "1"
	if m.Of != "" {
		of, err := columns.Find(m.Of)
		if err != nil {
			return "", fmt.Errorf("of: no row has had this column: %w", err)
		}
		value, where = of.Storage.Column, where+" AND NOT "+of.MissingSQL()
		switch {
		case fn.numeric && !of.Type.Numeric():
			return "", fmt.Errorf("%s needs numbers, and %s is a %s", m.Fn, of.Name, of.Type)
		case fn.numeric && of.Type != tags.Float:
			value = fmt.Sprintf("toDecimal128(%s, %d) / %s", value, of.Scale, powerOfTen(of.Scale))
		}
	}
	return fmt.Sprintf("ifNull(toString("+fn.sql+"), '')", value, where), nil
}

// grouped visits the figures, each text, of every group that has had rows since a time.
func (s *stream) grouped(ctx context.Context, events *generation.Events, group, figures string, since, now time.Time, visit func(block []vector.Vector, row int)) error {
	// A sender's clock may be a little ahead.
	const slack = time.Minute
	sql := fmt.Sprintf("SELECT %s AS subject, %s FROM %s WHERE day >= %d AND time BETWEEN %d AND %d GROUP BY subject",
		group, figures, events.From, tags.DateOf(since.In(s.zone)), since.UnixMicro(), now.Add(slack).UnixMicro())
	return s.db.Read(ctx, sql, func(block []vector.Vector) error {
		for row := range block[0].Rows() {
			visit(block, row)
		}
		return nil
	})
}
