package live

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule/formula"
	"github.com/assort-dev/assort/tags"
)

// derived is a live tag that is worked out from others, once a batch however
// many of its inputs that changes.
type derived struct {
	due     []uint32
	isDue   marks
	workOut func(number uint32)
}

func (d *derived) touch(number uint32) {
	if !d.isDue.has(number) {
		d.isDue.add(number)
		d.due = append(d.due, number)
	}
}

// derive works out the tags whose inputs have changed.
func (p *projection) derive() {
	for _, d := range p.derived {
		for _, number := range d.due {
			d.isDue.remove(number)
			d.workOut(number)
		}
		d.due = d.due[:0]
	}
}

// inputs reads the tags that others are derived from, each once, and keeps the live ones current.
type inputs struct {
	*Service
	p        *projection
	floats   map[*tags.Tag][]float64
	values   map[*tags.Tag]func(number uint32) tags.Value
	families *families
}

func (s *Service) readDerived(ctx context.Context, p *projection) error {
	in := &inputs{Service: s, p: p, floats: map[*tags.Tag][]float64{}, values: map[*tags.Tag]func(uint32) tags.Value{}}
	for _, derivation := range p.gen.LivePlan.Derived {
		d, t := &derived{isDue: newMarks(p.span)}, p.targets[derivation.Tag]
		follow := in.followFormula
		if derivation.Fn != "" {
			follow = in.followSiblings
		}
		if err := follow(ctx, d, t, derivation); err != nil {
			return fmt.Errorf("tag %s: %w", derivation.Tag, err)
		}
		t.derived, p.derived = true, append(p.derived, d)
	}
	return nil
}

func (in *inputs) followFormula(ctx context.Context, d *derived, t *target, derivation generation.Derivation) error {
	parsed, err := formula.Parse(derivation.Formula)
	if err != nil {
		return err
	}
	var columns [][]float64
	for _, name := range parsed.Tags() {
		tag := in.p.gen.Catalogue.Lookup(name)
		column, err := in.readFloats(ctx, tag)
		if err != nil {
			return err
		}
		columns = append(columns, column)
		in.watch(tag, func(number uint32, _ uint64, _ value) { d.touch(number) })
	}
	result := parsed.Func(columns)
	d.workOut = func(number uint32) {
		in.p.change(t, number, cmp.Or(tags.FloatCode(result(number)), derivation.Default), value{})
	}
	return nil
}

// watch has a tag's changes reported, if it is live.
func (in *inputs) watch(tag *tags.Tag, changed func(number uint32, code uint64, v value)) {
	if t := in.p.targets[tag.Name]; t != nil {
		t.watchers = append(t.watchers, changed)
	}
}

// readFloats returns a numeric tag by product number, with NaN for missing.
func (in *inputs) readFloats(ctx context.Context, tag *tags.Tag) ([]float64, error) {
	if column := in.floats[tag]; column != nil {
		return column, nil
	}
	column := make([]float64, in.p.span)
	in.floats[tag] = column
	in.watch(tag, func(number uint32, code uint64, _ value) { column[number] = floatOf(tag, code) })
	query := fmt.Sprintf("SELECT %s, reinterpretAsUInt64(ifNull(%s, nan)) FROM %s", generation.NumberColumn, tag.FloatSQL(), in.p.gen.Table())
	return column, in.deps.DB.Holding(in.p.gen.Need()).Read(ctx, query, func(block []vector.Vector) error {
		for i, number := range block[0].U32 {
			column[number] = math.Float64frombits(block[1].U64[i])
		}
		return nil
	})
}

// floatOf is Tag.FloatSQL for a live tag's code.
func floatOf(tag *tags.Tag, code uint64) float64 {
	switch {
	case code == 0:
		return math.NaN()
	case tag.Type == tags.Float:
		return tag.Decode(code).(float64)
	}
	return float64(tag.Storage.Base+int64(code-1)) / math.Pow10(tag.Scale)
}
