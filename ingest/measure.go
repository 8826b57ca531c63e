package ingest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable"
)

const fnCount = "count"

// function is what a stream must know of a feature's or an alert's function before it has rows.
type function struct {
	numeric bool      // it is of numbers
	result  tags.Type // of a feature's tag, unless the config says otherwise
}

var functions = map[string]function{
	fnCount:          {result: tags.Int},
	"count_distinct": {result: tags.Int},
	"sum":            {numeric: true, result: tags.Decimal},
	"avg":            {numeric: true, result: tags.Float},
	"min":            {numeric: true, result: tags.Decimal},
	"max":            {numeric: true, result: tags.Decimal},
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
	var of *tags.Tag
	if m.Of != "" {
		if of, err = columns.Find(m.Of); err != nil {
			return "", fmt.Errorf("of: no row has had this column: %w", err)
		}
		if functions[m.Fn].numeric && !of.Type.Numeric() {
			return "", fmt.Errorf("%s needs numbers, and %s is a %s", m.Fn, of.Name, of.Type)
		}
	}
	return widetable.FigureSQL(m.Fn, of, fmt.Sprintf("time >= %d AND (%s)", m.Window.start(now, s.zone).UnixMicro(), where))
}

// grouped visits the figures, each text, of every group that has had rows since a time.
func (s *stream) grouped(ctx context.Context, events *generation.Events, group, figures string, since, now time.Time, visit func(block []vector.Vector, row int)) error {
	// A sender's clock may be a little ahead.
	const slack = time.Minute
	sql := fmt.Sprintf("SELECT %s AS subject, %s FROM %s WHERE day >= %d AND time BETWEEN %d AND %d GROUP BY subject",
		group, figures, events.From, tags.DateOf(since.In(s.zone)), since.UnixMicro(), now.Add(slack).UnixMicro())
	begun := false
	return s.home.Read(ctx, func(ctx context.Context, on copies.Copy) error {
		if begun { // another copy would give some groups a second time
			return errors.New("ClickHouse was lost during the read; the next look tries again")
		}
		return on.Read(ctx, sql, func(block []vector.Vector) error {
			for row := range block[0].Rows() {
				begun = true
				visit(block, row)
			}
			return nil
		})
	})
}
