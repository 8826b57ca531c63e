package widetable

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
)

// The bounds of a dictionary, which travels with the catalogue.
const (
	maxDictionaryValues = 10_000
	maxDictionaryBytes  = 256 << 10
)

// narrow profiles each source once, and gives every tag the smallest storage
// that holds all its values exactly.
func (b *build) narrow(ctx context.Context, p *plan) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(2)
	for _, part := range p.parts {
		group.Go(func() error {
			for entries := range slices.Chunk(p.entriesOf(part), clickhouse.ColumnsPerAggregation) {
				if err := b.narrowEntries(groupCtx, p, part, entries); err != nil {
					return fmt.Errorf("source %s: %w", part.name, err)
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, e := range p.entriesOf(nil) {
		if e.formula != "" {
			expr, err := formulaSQL(e.formula, p.catalogue)
			if err != nil {
				return fmt.Errorf("tag %s: %w", e.tag.Name, err)
			}
			e.column.set(tags.Float, 0, expr)
		}
		if err := e.store(nil, false); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) entriesOf(source *part) []*entry {
	return slices.DeleteFunc(slices.Clone(p.entries), func(e *entry) bool { return e.part != source })
}

func (b *build) narrowEntries(ctx context.Context, p *plan, source *part, entries []*entry) error {
	var (
		profiles [][]string
		lengths  []uint64
	)
	measures := fmt.Sprintf("[%s], [%s]", sqltext.Join(entries, (*entry).profileSQL), sqltext.Join(entries, (*entry).lengthSQL))
	if err := b.db.Row(ctx, source.query(measures), &profiles, &lengths); err != nil {
		return source.readError(err)
	}
	for i, e := range entries {
		e.tag.TextBytes = lengths[i]
		// Text that seldom repeats gains nothing from a dictionary.
		repeats := e.tag.Type == tags.List || uint64(len(profiles[i]))*2 <= source.report.Loaded+4
		searched := e.tag.Name == p.catalogue.Key || e.tag.Name == p.catalogue.Title
		if err := e.store(profiles[i], repeats && !searched); err != nil {
			return err
		}
	}
	if err := b.checkText(ctx, source, entries); err != nil {
		return err
	}
	return b.findCommonCodes(ctx, source, entries)
}

// profileSQL returns an aggregate, an array of strings, that tells store what it needs to know:
// of a whole type, the least and greatest units and whether any is off the likely
// step; of a float, the least and greatest and whether any has more than each of
// floatPlaces; of text, every spelling and the empty one, or nothing if they are too many.
func (e *entry) profileSQL() string {
	c := e.column
	switch {
	case c.Type == tags.Float && c.raw != "": // widening every value would cost more than it saves
		return "[]"
	case c.Type == tags.Float:
		misses := sqltext.Join(floatPlaces, func(places int) string { return fmt.Sprintf("max(round(%s, %d) != %[1]s)", c.sql(), places) })
		return fmt.Sprintf("arrayMap(x -> ifNull(toString(x), ''), [min(%s), max(%[1]s), %s])", c.sql(), misses)
	case c.Type == tags.Bool:
		return "['0', '1']"
	case c.Type.Whole():
		uneven := "0"
		if step := e.likelyStep(); step > 1 {
			uneven = fmt.Sprintf("max(%s %% %d != 0)", c.sql(), step)
		}
		return fmt.Sprintf("if(count(%s) = 0, [], [ifNull(toString(min(%[1]s)), ''), ifNull(toString(max(%[1]s)), ''), ifNull(toString(%s), '')])", c.sql(), uneven)
	}
	collect := "groupUniqArray"
	if c.Type == tags.List {
		collect = "groupUniqArrayArray"
	}
	spellings := fmt.Sprintf("%s(%d)(%s)", collect, maxDictionaryValues+1, cmp.Or(c.raw, c.sql()))
	return fmt.Sprintf("if(length(%s) > %d OR length(arrayStringConcat(%[1]s)) > %[3]d, [], arrayPushFront(%[1]s, ''))",
		spellings, maxDictionaryValues, maxDictionaryBytes)
}

func (e *entry) lengthSQL() string {
	if e.column.Type != tags.String {
		return "toUInt64(0)"
	}
	return fmt.Sprintf("sum(ifNull(length(%s), 0))", cmp.Or(e.column.raw, e.column.sql()))
}

// likelyStep is the coarser unit that the values may all be multiples of: whole seconds, or cents.
func (e *entry) likelyStep() uint64 {
	const centPlaces = 2
	step := uint64(1)
	if e.tag.Type == tags.Time {
		return 1e6
	}
	for range e.tag.Scale - centPlaces {
		step *= 10
	}
	return step
}

// store chooses the tag's storage from its profile, which is nil if it has no source.
func (e *entry) store(profile []string, mayCode bool) error {
	if e.tag.Live {
		return e.storeLive(profile)
	}
	c, name := e.column, e.tag.Storage.Column
	value := c.sql()
	switch {
	case c.Type == tags.Float && e.storeShortFloats(profile):
	case c.Type == tags.Float && c.raw != "" && e.fallback == nil:
		e.tag.Storage, value = tags.Storage{Form: tags.FloatBits, Bits: 32}, c.raw
	case c.Type == tags.Float:
		e.tag.Storage = tags.Storage{Form: tags.FloatBits, Bits: 64}
	case c.Type.Whole():
		e.storeSteps(profile)
	case mayCode && len(profile) > 0 && !slices.ContainsFunc(profile, func(s string) bool { return !utf8.ValidString(s) }):
		e.storeDictionary(slices.Compact(slices.Sorted(slices.Values(profile))))
		e.tag.Storage.Column = name
		return nil
	default:
		e.tag.Storage = tags.Storage{Form: tags.Text}
	}
	e.tag.Storage.Column, e.encoded = name, e.tag.EncodeSQL(value)
	return nil
}

func (e *entry) storeSteps(profile []string) {
	step := e.likelyStep()
	var bounds []*big.Int
	for _, text := range profile[:min(2, len(profile))] {
		bound, _ := new(big.Int).SetString(text, 10)
		bounds = append(bounds, bound)
	}
	if e.fallback != nil {
		bounds = append(bounds, e.tag.Units(e.fallback))
	}
	offStep := func(n *big.Int) bool { return new(big.Int).Mod(n, new(big.Int).SetUint64(step)).Sign() != 0 }
	if len(profile) > 2 && profile[2] != "0" || slices.ContainsFunc(bounds, offStep) {
		step = 1
	}
	if len(bounds) == 0 {
		bounds = append(bounds, new(big.Int))
	}
	least, greatest := slices.MinFunc(bounds, (*big.Int).Cmp), slices.MaxFunc(bounds, (*big.Int).Cmp)
	if e.tag.Type == tags.Int && (!least.IsInt64() || !greatest.IsInt64()) {
		e.tag.Type = tags.Decimal
	}
	e.tag.Storage = tags.StepsStorage(least, greatest, step)
}

// floatPlaces are the decimal places that floats are tried at. Most that people
// export were rounded to one of them, and then fit in a byte or two.
var floatPlaces = []int{0, 2, 3, 4, 6}

// storeShortFloats reports whether it could store a float as a short decimal.
func (e *entry) storeShortFloats(profile []string) bool {
	const greatestUnits = 1 << 40 // far inside what a float holds exactly
	if len(profile) == 0 || profile[0] == "" {
		return false
	}
	least, _ := strconv.ParseFloat(profile[0], 64)
	greatest, _ := strconv.ParseFloat(profile[1], 64)
	fallback, given := e.fallback.(float64)
	if given {
		least, greatest = min(least, fallback), max(greatest, fallback)
	}
	for i, places := range floatPlaces {
		unit := math.Pow10(places)
		if profile[2+i] == "0" && math.Round(fallback*unit)/unit == fallback && max(-least, greatest)*unit < greatestUnits {
			e.tag.Storage = tags.StepsStorage(big.NewInt(int64(math.Round(least*unit))), big.NewInt(int64(math.Round(greatest*unit))), 1)
			e.tag.Storage.Places = places
			return true
		}
	}
	return false
}

// storeDictionary cleans each spelling once here, and not once a row in the engine.
func (e *entry) storeDictionary(spellings []string) {
	values := make([]string, len(spellings))
	for i, spelling := range spellings {
		values[i] = tags.Clean(spelling)
	}
	words := slices.Clone(values)
	switch fallback := e.fallback.(type) {
	case string:
		words = append(words, fallback)
	case []string:
		words = append(words, fallback...)
	}
	e.tag.Storage = tags.DictionaryStorage(slices.DeleteFunc(words, func(word string) bool { return word == "" }))
	e.encoded = e.tag.RecodeSQL(cmp.Or(e.column.raw, e.column.sql()), spellings, values)
	if e.tag.Type == tags.List && e.column.raw != "" {
		e.encoded = tidyListSQL(e.encoded, "0")
	}
}

// checkText refuses a column of a columnar file that is to be stored as text, and is not.
func (b *build) checkText(ctx context.Context, source *part, entries []*entry) error {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.tag.Storage.Form != tags.Text })
	if len(entries) == 0 {
		return nil
	}
	counts := sqltext.Join(entries, func(e *entry) string {
		text := cmp.Or(e.column.raw, e.column.sql())
		if e.tag.Type == tags.List {
			text = "arrayStringConcat(" + text + ", ' ')"
		}
		return "countIf(NOT isValidUTF8(" + text + "))"
	})
	var invalid []uint64
	if err := b.db.Row(ctx, source.query("["+counts+"]"), &invalid); err != nil {
		return source.readError(err)
	}
	if i := slices.IndexFunc(invalid, func(n uint64) bool { return n > 0 }); i >= 0 {
		return fault.Invalid("column %s holds bytes that are not UTF-8 text; list it under `drop`", entries[i].tag.Name)
	}
	return nil
}

// findCommonCodes estimates, from the first rows, the code that each flag and
// enum has most often. The search engine need not index that one, which is
// worth a query only in a large catalogue.
func (b *build) findCommonCodes(ctx context.Context, source *part, entries []*entry) error {
	const sampleRows, largeRows = 2048, 20_000
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return e.tag.Type != tags.Bool && (e.tag.Type != tags.String || !e.tag.Storage.Coded())
	})
	if len(entries) == 0 || source.report.Loaded < largeRows {
		return nil
	}
	var sampled, commonest []string
	for _, e := range entries {
		commonest = append(commonest, fmt.Sprintf("toUInt64(topK(1, 30)(%s)[1])", b.alias(&sampled, e.encoded)))
	}
	var codes []uint64
	query := fmt.Sprintf("SELECT [%s] FROM (%s LIMIT %d)", strings.Join(commonest, ", "), source.query(strings.Join(sampled, ", ")), sampleRows)
	if err := b.db.Row(ctx, query, &codes); err != nil {
		return source.readError(err)
	}
	for i, e := range entries {
		if e.tag.Storage.Common = codes[i]; codes[i] == 0 && e.fallback != nil {
			e.tag.Storage.Common = e.tag.Ceiling(e.fallback)
		}
	}
	return nil
}
