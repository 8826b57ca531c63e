package selectiontest

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule/ruletest"
	"github.com/assort-dev/assort/tags"
)

// Over implements selection.Live, with the overlay of f.Gen.
func (f *Fixture) Over(_ context.Context, gen *generation.Generation) (*generation.Generation, error) {
	return gen.With(f.Gen.Live), nil
}

// chooseLive picks a live tag of every type, and a few more. It takes from them
// the values that no live tag can hold.
func chooseLive(shop *ruletest.Shop, random *rand.Rand) (names []string) {
	has := map[tags.Type]bool{}
	for _, i := range random.Perm(len(shop.Columns)) {
		column := shop.Columns[i]
		if column.Name == ruletest.Key || has[column.Type] && random.IntN(3) > 0 {
			continue
		}
		has[column.Type], names = true, append(names, column.Name)
		tag := &tags.Tag{Type: column.Type, Scale: column.Scale}
		tag.MakeLive()
		for _, row := range shop.Rows {
			if !holds(tag, row[column.Name]) {
				delete(row, column.Name)
			}
		}
	}
	return names
}

func holds(tag *tags.Tag, value tags.Value) bool {
	if value == nil || !tag.Storage.Coded() {
		return true
	}
	code := ruletest.Code(tag, value)
	_, last := tag.Storage.CodeSpan()
	return code <= last && tags.Compare(tag.Decode(code), value) == 0
}

// Update is a live value for a row of the shop.
type Update struct {
	Row   int
	Tag   string
	Value tags.Value
}

// After returns gen as it would be after one more batch of updates.
func (f *Fixture) After(t testing.TB, gen *generation.Generation, updates ...Update) *generation.Generation {
	t.Helper()
	next := &generation.Overlay{Position: 1, Tags: map[string]generation.Changes{}}
	if gen.Live != nil {
		next.Position, next.Tags = gen.Live.Position+1, maps.Clone(gen.Live.Tags)
	}
	numbers := f.Numbers(t, f.Shop.Rows...)
	for _, update := range updates {
		tag := gen.Catalogue.Lookup(update.Tag)
		c := next.Of(tag)
		c.Positions, c.Numbers = append(slices.Clip(c.Positions), next.Position), append(slices.Clip(c.Numbers), numbers[update.Row])
		text, _ := update.Value.(string)
		switch items, _ := update.Value.([]string); {
		case tag.Storage.Coded():
			c.Codes = append(slices.Clip(c.Codes), ruletest.Code(tag, update.Value))
		case tag.Type == tags.List:
			c.Lists = append(slices.Clip(c.Lists), items)
		default:
			c.Texts = append(slices.Clip(c.Texts), text)
		}
		next.Tags[tag.Storage.Column] = c
	}
	return gen.With(next)
}

// Apply changes the shop's rows and the overlay of f.Gen, as one batch.
func (f *Fixture) Apply(t testing.TB, updates ...Update) {
	t.Helper()
	f.Gen = f.After(t, f.Gen, updates...)
	for _, update := range updates {
		if f.Shop.Rows[update.Row][update.Tag] = update.Value; update.Value == nil {
			delete(f.Shop.Rows[update.Row], update.Tag)
		}
	}
}

// RandomUpdates draws about so many values for each live tag: none, one of the
// shop's own, or one of another shop, which the build has not seen.
func (f *Fixture) RandomUpdates(random *rand.Rand, each int) (updates []Update) {
	other := ruletest.Shops().Example(random.Int())
	for _, tag := range f.Gen.Catalogue.Tags {
		for i := 0; tag.Live && i < each; i++ {
			rows := [][]ruletest.Row{{nil}, f.Shop.Rows, f.Shop.Rows, other.Rows, other.Rows}[random.IntN(5)]
			if value := rows[random.IntN(len(rows))][tag.Name]; holds(tag, value) {
				updates = append(updates, Update{random.IntN(len(f.Shop.Rows)), tag.Name, value})
			}
		}
	}
	return updates
}

// flow applies a few batches of updates, and leaves the engines both short of
// the last and, with a batch that no request sees, past it.
func (f *Fixture) flow(t *testing.T, random *rand.Rand) {
	f.Deps.LiveTable = chpush.NewLiveTable(f.Deps.DB)
	for range 2 {
		f.Apply(t, f.RandomUpdates(random, 9)...)
		must(t, f.Deps.LiveTable.Follow(t.Context(), f.Gen))
	}
	f.earlier = f.Gen
	f.Apply(t, f.RandomUpdates(random, 6)...)
	f.later = f.After(t, f.Gen, f.RandomUpdates(random, 14)...)
	must(t, f.Deps.LiveTable.Follow(t.Context(), f.later))
	must(t, f.Children.CatchUp(t.Context(), f.Search, f.later, f.Gen.Catalogue.Tags[:len(f.Gen.Catalogue.Tags)/2]...))
	f.Pools = f.Pools.servedFrom(f.Gen)
	f.Deps.Pools = f.Pools
}
