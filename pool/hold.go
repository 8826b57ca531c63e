package pool

import (
	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/selection/keys"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

// hold gives a flagged pool its last good members, less those that fail require,
// that live updates have ruled out, or that have left the catalogue.
func (r *round) hold(old, next *entry, req requirement) error {
	from := old.good
	if req.doubt != "" && !old.record.Closed {
		// One that was dropped for failing require cannot be shown to pass it now.
		from = old.served()
	}
	table, err := r.deps.Reader.Keys(r.ctx, r.gen)
	if err != nil {
		return err
	}
	updated := func(tag *tags.Tag) *members.Set { return members.SetOf(r.gen.Live.Of(tag).Numbers...) }
	fit, err := r.passing(rule.All(req.cond, r.undisputed(&old.record.Definition, table, updated)))
	if err != nil {
		return err
	}
	catalogue, err := r.passing(rule.Const(true))
	if err != nil {
		return err
	}
	unfit := roaring.AndNot(roaring.And(from.Set().Bitmap(), catalogue), fit)
	if next.record.Cut.Unfit != nil {
		unfit.Or(next.record.Cut.Unfit)
	}
	next.record.Cut.Unfit = unfit
	kept := dropping(from, func(number uint32) bool { return !fit.Contains(number) })
	if next.record.Closed {
		next.good = kept
	} else {
		next.good, next.record.Members = old.good, kept
	}
	return nil
}

// undisputed holds for all but the products that fail one of the rule's top-level
// conditions and have a live update of a tag in it. A hold doubts the build's data,
// and not the shop's word that a product has sold out. Pins and frozen lists do not
// go by the rule.
func (r *round) undisputed(d *Definition, table *keys.Table, updated func(*tags.Tag) *members.Set) rule.Cond {
	if d.Frozen {
		return rule.Const(true)
	}
	conditions := snapshot.TopConditions(d.Rule)
	if conditions == nil {
		conditions = []string{d.Rule}
	}
	var disputed rule.Or
	for _, text := range conditions {
		compiled, err := selection.Compile(r.gen, text, nil)
		if err != nil {
			continue // it names a pool, or is what the pool is flagged for
		}
		for _, tag := range rule.Tags(compiled.Cond) {
			if tag.Live {
				disputed = append(disputed, rule.And{rule.InSet(updated(tag)), rule.Not{Cond: compiled.Cond}})
			}
		}
	}
	return rule.Lower(rule.Or{rule.InSet(members.SetOf(table.Numbers(d.Include)...)), rule.Not{Cond: disputed}})
}
