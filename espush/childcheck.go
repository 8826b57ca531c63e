package espush

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf16"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/search"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/tags/searchdoc"
)

const (
	// Children are compared and repaired by stripes of product numbers, of which
	// a tag has about mostStripes at most.
	leastStripe = 1024
	mostStripes = 4096
	// stripesPerDelete is well within the engine's limit on clauses.
	stripesPerDelete = 256

	hashFactor = 0x2545F4914F6CDD1D
)

// hashScript is child.hash in the engine. It reads the values as they are
// indexed, so a child cannot vouch for itself. Its 24 bits add up exactly in floats.
var hashScript = fmt.Sprintf(`long h = 0;
for (String field : ['%s', '%s', '%s']) { for (long v : doc[field]) { h += v } h *= %dL }
for (String v : doc['%s']) { h += v.hashCode() }
h = (h ^ (h >>> 32)) * %[4]dL; return h >>> 40`,
	searchdoc.ChildNumberField, searchdoc.ChildPositionField, searchdoc.ChildCodeField, hashFactor, searchdoc.ChildKeywordField)

func (c child) hash() uint64 {
	h := (uint64(c.number())*hashFactor + c.changes.Positions[c.at]) * hashFactor
	if code, _, _ := c.changes.At(c.at); code != 0 {
		h += uint64(searchdoc.NumbersOf(c.tag).Of(code))
	}
	h *= hashFactor
	keywords := c.keywords()
	slices.Sort(keywords)
	for _, keyword := range slices.Compact(keywords) {
		var java int32
		for _, unit := range utf16.Encode([]rune(keyword)) {
			java = 31*java + int32(unit)
		}
		h += uint64(java)
	}
	return (h ^ h>>32) * hashFactor >> 40
}

// comparison says how a tag's children differ from one version of its changes.
type comparison struct {
	version uint64
	width   uint32          // of a stripe
	differs map[uint32]bool // by stripe
	// overtaken has the stripes with a later child, which cannot be judged.
	overtaken map[uint32]bool
}

// vouchesFor reports whether a change was found in its child. A nil comparison found none.
func (c *comparison) vouchesFor(number uint32, position uint64) bool {
	return c != nil && position <= c.version && !c.differs[number/c.width]
}

func ofTag(tag *tags.Tag) object {
	return object{"term": object{searchdoc.ChildTagField: tag.Storage.Column}}
}

func (p *Pusher) compare(ctx context.Context, gen *generation.Generation, tag *tags.Tag) (*comparison, error) {
	changes := gen.Live.Of(tag)
	found := &comparison{
		version: changes.Version(), width: max(leastStripe, slices.Max(changes.Numbers)/mostStripes),
		differs: map[uint32]bool{}, overtaken: map[uint32]bool{},
	}
	want := map[uint32]generation.Tally{}
	for _, i := range changes.Holding() {
		c := child{tag, &changes, i}
		tally := want[c.number()/found.width]
		want[c.number()/found.width] = generation.Tally{Products: tally.Products + 1, Keys: tally.Keys + c.hash()}
	}
	if err := p.refreshAll(ctx, gen); err != nil {
		return nil, err
	}
	ctx, cancel := search.Within(ctx, requestLimit)
	defer cancel()
	results, err := p.client.Search(ctx, search.Query{Indices: gen.Indices, Body: object{"size": 0, "query": ofTag(tag), "aggs": object{"stripes": object{
		"histogram": object{"field": searchdoc.ChildNumberField, "interval": found.width, "min_doc_count": 1, "missing": 0},
		"aggs": object{
			"hashes": object{"sum": object{"script": hashScript}},
			"latest": object{"max": object{"field": searchdoc.ChildPositionField}},
		},
	}}}})
	if err != nil {
		return nil, err
	}
	var held struct {
		Stripes struct {
			Buckets []struct {
				Key            float64
				Count          uint64 `json:"doc_count"`
				Hashes, Latest struct{ Value float64 }
			}
		}
	}
	if err := json.Unmarshal(results[0].Aggregations, &held); err != nil {
		return nil, fmt.Errorf("read the sums of children: %w", err)
	}
	for _, bucket := range held.Stripes.Buckets {
		stripe := uint32(bucket.Key) / found.width
		if want[stripe] != (generation.Tally{Products: bucket.Count, Keys: uint64(bucket.Hashes.Value)}) {
			found.differs[stripe], found.overtaken[stripe] = true, uint64(bucket.Latest.Value) > found.version
		}
		delete(want, stripe)
	}
	for stripe := range want {
		found.differs[stripe] = true
	}
	return found, nil
}

// mend deletes the stripes that differ from gen's overlay and writes them again.
// It calls doubt before it does.
func (p *Pusher) mend(ctx context.Context, gen *generation.Generation, tag *tags.Tag, doubt func()) (mended bool, err error) {
	found, err := p.compare(ctx, gen, tag)
	if err != nil {
		return false, err
	}
	var stripes []any
	for stripe := range found.differs {
		if first := uint64(stripe) * uint64(found.width); !found.overtaken[stripe] {
			stripes = append(stripes, object{"range": object{searchdoc.ChildNumberField: object{"gte": first, "lt": first + uint64(found.width)}}})
		}
	}
	if stripes == nil {
		return false, nil
	}
	doubt()
	stripes = append(stripes, object{"bool": object{"must_not": object{"exists": object{"field": searchdoc.ChildNumberField}}}})
	for some := range slices.Chunk(stripes, stripesPerDelete) {
		for _, index := range gen.Indices {
			if err := p.delete(ctx, index, object{"bool": object{"filter": ofTag(tag), "should": some, "minimum_should_match": 1}}); err != nil {
				return true, err
			}
		}
	}
	var due []child
	changes := gen.Live.Of(tag)
	for _, i := range changes.Holding() {
		if stripe := changes.Numbers[i] / found.width; found.differs[stripe] && !found.overtaken[stripe] {
			due = append(due, child{tag, &changes, i})
		}
	}
	// A deletion takes a version above the child's own, so these go without one.
	if err := p.writeChildren(ctx, gen, due, false); err != nil {
		return true, err
	}
	return true, p.refreshAll(ctx, gen)
}
