package selection

import (
	"context"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// Live gives out live values.
type Live interface {
	// Over returns the generation under every live value acknowledged so far.
	Over(ctx context.Context, gen *generation.Generation) (*generation.Generation, error)
}

// DayTable returns ClickHouse as an engine.
func (d Deps) DayTable() DayTable { return DayTable{DB: d.DB, Live: d.LiveTable} }

func tagsOfOrder(order []Order) (read []*tags.Tag) {
	for _, level := range order {
		read = append(read, level.Tag)
	}
	return read
}

func tagsOfConds(conds ...rule.Cond) []*tags.Tag { return rule.Tags(rule.And(conds)) }

// tags returns all that the plan's answer depends on.
func (p *plan) tags() []*tags.Tag {
	read := append(rule.Tags(p.cond), tagsOfConds(p.steps...)...)
	if parent := p.gen.Catalogue.Lookup(p.gen.Catalogue.Parent); parent != nil {
		read = append(read, parent)
	}
	if p.limit == 0 {
		return read
	}
	return slices.Concat(read, tagsOfOrder(p.order), p.columns, p.scorer.Tags())
}

// QuestionOf returns what a request's stored answer goes by within a generation. It
// changes with the members of the pools that the request names, and with the
// live values of the tags that it reads.
func (v *View) QuestionOf(request any, read ...*tags.Tag) any {
	live := v.Gen.Live
	if live == nil {
		read = nil
	}
	var versions []any
	for _, tag := range live.Changed(read...) {
		versions = append(versions, tag.Storage.Column, live.Of(tag).Version())
	}
	if versions != nil && live.Frozen {
		versions = append(versions, live.Position)
	}
	return [3]any{request, v.digest, versions}
}
