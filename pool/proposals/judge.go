package proposals

import (
	"context"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/terms"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

// candidate is a proposal that is being checked.
type candidate struct {
	key, merchant string
	values        []tags.Value // by field; nil if they no longer fit the fields

	number uint32
	failed []string
}

// judge checks candidates against a call, on one generation.
type judge struct {
	call   *snapshot.Call
	gen    *generation.Generation
	terms  []*terms.Term
	fields []*tags.Tag // that stand for the call's fields
	read   []*tags.Tag // of the catalogue
	owner  *tags.Tag   // nil if there is none

	gates   []gate
	blocked []string
}

type gate struct {
	name string
	cond rule.Cond
}

// newJudge leaves out the pool's rule and require, which its own choosing applies.
func newJudge(call *snapshot.Call, gen *generation.Generation) (j *judge, err error) {
	j = &judge{call: call, gen: gen}
	known := tags.NewCatalogue(gen.Catalogue.Tags...)
	for _, field := range call.Fields {
		tag := &tags.Tag{Name: field.Name, Type: field.Type}
		if field.Type == tags.Decimal {
			tag.Scale = tags.MaxScale
		}
		known.Add(tag)
		j.fields = append(j.fields, tag)
	}
	if call.Owner != "" {
		if j.owner, err = gen.Catalogue.Find(call.Owner); err != nil {
			return nil, fault.Invalid("owner: %w", err)
		}
		if j.owner.Type != tags.String && j.owner.Type != tags.List && j.owner.Type != tags.Int {
			return nil, fault.Invalid("owner: %q is of type %s; name a tag that holds merchants' names", j.owner.Name, j.owner.Type)
		}
		j.read = append(j.read, j.owner)
	}
	for i, written := range call.Conditions {
		term, err := terms.Compile(written.Rule, rule.Env{Catalogue: known, Today: gen.Day, Zone: gen.Zone.Location})
		if err != nil {
			return nil, fmt.Errorf("conditions[%d]: %w", i, err)
		}
		j.terms = append(j.terms, term)
		for _, tag := range term.Tags {
			if !slices.Contains(j.fields, tag) && !slices.Contains(j.read, tag) {
				j.read = append(j.read, tag)
			}
		}
	}
	return j, nil
}

// judgeOf returns the judge of all that a pool asks, under the values of the moment.
func (s *Service) judgeOf(ctx context.Context, d *pool.Definition) (*judge, error) {
	g, err := s.Pools.GateOf(ctx, d)
	if err != nil {
		return nil, err
	}
	j, err := newJudge(d.Proposals, g.Gen)
	if err != nil {
		return nil, fmt.Errorf("proposals: %w", err)
	}
	j.gates, j.blocked = []gate{{ByRule, g.Rule}, {ByRequire, g.Require}}, d.Exclude
	return j, nil
}

// check sets each candidate's number, and the checks that it fails.
func (j *judge) check(ctx context.Context, reader *selection.Reader, candidates []*candidate) error {
	table, err := reader.Keys(ctx, j.gen)
	if err != nil {
		return err
	}
	asked := roaring.New()
	for _, c := range candidates {
		c.number = table.Number(c.key)
		asked.Add(c.number)
	}
	present, err := reader.Matching(ctx, j.gen, rule.InSet(members.NewSet(asked)))
	if err != nil {
		return err
	}
	passing := make([]*roaring.Bitmap, len(j.gates))
	for i, g := range j.gates {
		if passing[i], err = reader.Matching(ctx, j.gen, rule.All(g.cond, rule.InSet(members.NewSet(present.Clone())))); err != nil {
			return err
		}
		if g.name == ByRule {
			passing[i].AndNot(members.BitmapOf(table.Numbers(j.blocked)))
		}
	}
	var rows selection.Rows
	numbers := present.ToArray()
	if len(j.read) > 0 && len(numbers) > 0 {
		if rows, err = reader.Rows(ctx, j.gen, numbers, j.read); err != nil {
			return err
		}
	}
	for _, c := range candidates {
		at, found := slices.BinarySearch(numbers, c.number)
		row := func(tag *tags.Tag) tags.Value {
			if field := slices.Index(j.fields, tag); field >= 0 {
				return c.values[field]
			}
			return rows.Values[slices.Index(j.read, tag)][at]
		}
		switch {
		case !found || j.owner != nil && !owns(c.merchant, row(j.owner)):
			c.failed = []string{InCatalogue}
		case c.values == nil:
			c.failed = []string{ByFields}
		default:
			c.failed = j.failures(c.number, passing, row)
		}
	}
	return nil
}

func (j *judge) failures(number uint32, passing []*roaring.Bitmap, row terms.Row) (failed []string) {
	for i, g := range j.gates {
		if !passing[i].Contains(number) {
			failed = append(failed, g.name)
		}
	}
	for i, term := range j.terms {
		if !term.Passes(row) {
			failed = append(failed, j.call.Conditions[i].Name)
		}
	}
	return failed
}

func owns(merchant string, owner tags.Value) bool {
	if names, isList := owner.([]string); isList {
		return slices.ContainsFunc(names, func(name string) bool { return owns(merchant, name) })
	}
	return tags.Key(snapshot.FieldText(owner)) == merchant
}

// Accepted implements pool.Proposals.
func (s Source) Accepted(ctx context.Context, name string, call *snapshot.Call, gen *generation.Generation) (*snapshot.Offers, int, error) {
	var rows []*row
	if err := rowsOf(s.Store.DB(ctx), name).Select("product", "merchant", "fields").Where("state = ?", Accepted).Find(&rows).Error; err != nil {
		return nil, 0, fmt.Errorf("read the accepted proposals for pool %q: %w", name, err)
	}
	j, err := newJudge(call, gen)
	if err != nil {
		return nil, 0, err
	}
	candidates := candidatesOf(rows, call.Fields)
	if err := j.check(ctx, s.Reader, candidates); err != nil {
		return nil, 0, err
	}
	var offers []snapshot.Offer
	for _, c := range candidates {
		if c.failed == nil {
			texts := make([]string, len(c.values))
			for i, value := range c.values {
				texts[i] = snapshot.FieldText(value)
			}
			offers = append(offers, snapshot.Offer{Number: c.number, Merchant: c.merchant, Texts: texts})
		}
	}
	return snapshot.NewOffers(call.Fields, offers), len(rows) - len(offers), nil
}
