package live

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// families groups the variants of each parent, by product number.
type families struct {
	first []uint32 // of a product's family; 0 for one that stands alone
	next  []uint32 // in its family; 0 after the last
}

func (in *inputs) readFamilies(ctx context.Context) (*families, error) {
	if in.families != nil {
		return in.families, nil
	}
	f := &families{first: make([]uint32, in.p.span), next: make([]uint32, in.p.span)}
	parent := in.p.gen.Catalogue.Lookup(in.p.gen.Catalogue.Parent)
	query := fmt.Sprintf("SELECT groupArray(%s) FROM %s WHERE NOT %s GROUP BY %s", generation.NumberColumn, in.p.gen.Table(), parent.MissingSQL(), parent.Storage.Column)
	in.families = f
	return f, in.deps.DB.Holding(in.p.gen.Need()).Read(ctx, query, func(block []vector.Vector) error {
		for row := range block[0].Rows() {
			first, end := block[0].Items(row)
			members := block[0].U32[first:end]
			slices.Sort(members) // so that floats add up alike on every server
			for i, number := range members {
				if f.first[number] = members[0]; i > 0 {
					f.next[members[i-1]] = number
				}
			}
		}
		return nil
	})
}

// followSiblings works a feature out again for the whole family of a variant that changed.
func (in *inputs) followSiblings(ctx context.Context, d *derived, t *target, feature generation.Derivation) error {
	gen := in.p.gen
	where, err := rule.Compile(feature.Where, rule.Env{Catalogue: gen.Catalogue, Today: gen.Day, Zone: gen.Zone.Location})
	if err != nil {
		return err
	}
	f, err := in.readFamilies(ctx)
	if err != nil {
		return err
	}
	used, of := rule.Tags(where.Cond), gen.Catalogue.Lookup(feature.Of)
	if of != nil {
		used = append(used, of)
	}
	for _, tag := range used {
		if err := in.readValues(ctx, tag); err != nil {
			return err
		}
		in.watch(tag, func(number uint32, _ uint64, _ value) {
			d.touch(cmp.Or(f.first[number], number))
		})
	}
	var counted []tags.Value
	d.workOut = func(first uint32) {
		counted = counted[:0]
		for number := first; number != 0; number = f.next[number] {
			var v tags.Value = true
			if of != nil {
				v = in.values[of](number)
			}
			if v != nil && in.holds(where.Cond, number) {
				counted = append(counted, v)
			}
		}
		code, v := feature.Default, value{text: feature.DefaultText}
		if result := aggregate(feature.Fn, of, counted); result != nil {
			code, v = storedForm(t.tag, result)
		}
		for number := first; number != 0; number = f.next[number] {
			in.p.change(t, number, code, v)
		}
	}
	return nil
}

// aggregate is a feature's function, as a build's SQL has it. It is nil where that is NULL.
func aggregate(fn string, of *tags.Tag, values []tags.Value) tags.Value {
	switch {
	case fn == "count":
		return int64(len(values))
	case fn == "count_distinct":
		distinct := map[string]bool{}
		for _, v := range values {
			for _, item := range itemsOf(v) {
				distinct[fmt.Sprint(item)] = true
			}
		}
		return int64(len(distinct))
	case len(values) == 0:
		return nil
	case fn == "min":
		return slices.MinFunc(values, tags.Compare)
	case fn == "max":
		return slices.MaxFunc(values, tags.Compare)
	case of.Type == tags.Float:
		sum := new(big.Float).SetPrec(256) // a build's sum is compensated
		for _, v := range values {
			sum.Add(sum, big.NewFloat(v.(float64)))
		}
		total, _ := sum.Float64()
		if fn == "avg" {
			total /= float64(len(values))
		}
		return total
	}
	units := new(big.Int)
	for _, v := range values {
		units.Add(units, of.Units(v))
	}
	if fn == "avg" {
		total, _ := units.Float64()
		return total / (float64(len(values)) * math.Pow10(of.Scale))
	}
	return decimal.NewFromBigInt(units, -int32(of.Scale))
}

// storedForm gives a feature's result the type of its tag. One beyond the tag's range is missing.
func storedForm(tag *tags.Tag, result tags.Value) (code uint64, v value) {
	switch number := result.(type) {
	case float64:
		code, _ = value{kind: kindFloat, units: int64(math.Float64bits(number))}.code(tag)
		return code, value{}
	case int64:
		result = decimal.NewFromInt(number)
	}
	switch number, numeric := result.(decimal.Decimal); {
	case tag.Type == tags.String:
		return 0, value{text: fmt.Sprint(result)}
	case numeric && tag.Type == tags.Float:
		return tags.FloatCode(number.InexactFloat64()), value{}
	}
	if units := tag.Units(result); units.IsInt64() {
		code = tag.Storage.StepCode(units.Int64())
	}
	return code, value{}
}

func itemsOf(v tags.Value) []tags.Value {
	switch v := v.(type) {
	case nil:
		return nil
	case []string:
		items := make([]tags.Value, len(v))
		for i, item := range v {
			items[i] = item
		}
		return items
	}
	return []tags.Value{v}
}

// holds tests one product, whose tags have been read.
func (in *inputs) holds(cond rule.Cond, number uint32) bool {
	some := func(tag *tags.Tag, test func(tags.Value) bool) bool {
		return slices.ContainsFunc(itemsOf(in.values[tag](number)), test)
	}
	switch c := cond.(type) {
	case rule.And:
		return !slices.ContainsFunc(c, func(part rule.Cond) bool { return !in.holds(part, number) })
	case rule.Or:
		return slices.ContainsFunc(c, func(part rule.Cond) bool { return in.holds(part, number) })
	case rule.Not:
		return !in.holds(c.Cond, number)
	case rule.Present:
		return in.values[c.Tag](number) != nil
	case rule.In:
		return some(c.Tag, func(v tags.Value) bool { _, found := slices.BinarySearchFunc(c.Values, v, tags.Compare); return found })
	case rule.Range:
		return some(c.Tag, func(v tags.Value) bool {
			return (c.From == nil || tags.Compare(v, c.From) >= 0) && (c.To == nil || tags.Compare(v, c.To) < 0)
		})
	case rule.Match:
		return some(c.Tag, func(v tags.Value) bool { return c.Holds(tags.Fold(v.(string))) })
	}
	return cond == rule.Const(true)
}

// readValues puts a tag into in.values, as codes where it has one a product.
func (in *inputs) readValues(ctx context.Context, tag *tags.Tag) error {
	if in.values[tag] != nil {
		return nil
	}
	var keep func(number uint32, column *vector.Vector, row int)
	if tag.Storage.Coded() && tag.Type != tags.List {
		codes := make([]uint64, in.p.span)
		in.values[tag] = func(number uint32) tags.Value { return tag.Decode(codes[number]) }
		keep = func(number uint32, column *vector.Vector, row int) { codes[number] = column.Uint(row) }
		in.watch(tag, func(number uint32, code uint64, _ value) { codes[number] = code })
	} else {
		values := make([]tags.Value, in.p.span)
		in.values[tag] = func(number uint32) tags.Value { return values[number] }
		keep = func(number uint32, column *vector.Vector, row int) { values[number] = tag.Value(column, row) }
		in.watch(tag, func(number uint32, _ uint64, v value) {
			if values[number] = tag.DecodeText(v.text); v.kind == kindList {
				values[number] = v.items()
			}
		})
	}
	query := fmt.Sprintf("SELECT %s, %s FROM %s", generation.NumberColumn, tag.Storage.Column, in.p.gen.Table())
	return in.deps.DB.Holding(in.p.gen.Need()).Read(ctx, query, func(block []vector.Vector) error {
		for row, number := range block[0].U32 {
			keep(number, &block[1], row)
		}
		return nil
	})
}
