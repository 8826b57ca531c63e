package espush

import (
	"context"
	"fmt"
	"strconv"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/tags/searchdoc"
)

// versionRoom leaves versions between those of two positions, which deletions
// and repairs use up.
const versionRoom = 1 << 10

// child is one change, on its way into a document.
type child struct {
	tag     *tags.Tag
	changes *generation.Changes
	at      int
}

func (c child) number() uint32 { return c.changes.Numbers[c.at] }

// keywords returns what the child's keyword field holds.
func (c child) keywords() (keywords []string) {
	_, text, items := c.changes.At(c.at)
	if text != "" {
		items = []string{text}
	}
	for _, item := range items {
		keywords = append(keywords, string(searchdoc.Keyword([]byte(item))))
	}
	return keywords
}

// parent is where a product's document is.
type parent struct{ index, key string }

func childFields() object {
	text := searchdoc.TextField(&tags.Tag{Storage: tags.Storage{Column: searchdoc.ChildKeywordField}})
	return object{
		searchdoc.ChildTagField:      object{"type": "keyword"},
		searchdoc.ChildNumberField:   object{"type": "long"},
		searchdoc.ChildPositionField: object{"type": "long"},
		searchdoc.ChildCodeField:     object{"type": "long"},
		searchdoc.ChildKeywordField:  object{"type": "keyword"},
		text:                         object{"type": "text", "analyzer": "characters", "norms": false},
	}
}

// writeChildren makes children visible. Unless versioned, they replace even later ones.
func (p *Pusher) writeChildren(ctx context.Context, gen *generation.Generation, children []child, versioned bool) error {
	if len(children) == 0 {
		return nil
	}
	parents, err := p.parentsOf(ctx, gen, children)
	if err != nil {
		return err
	}
	// The engine would make an index that is gone anew, and then answer from it with no products.
	if err := p.client.Do(ctx, esapi.IndicesExistsRequest{Index: gen.Indices}, nil); err != nil {
		return fmt.Errorf("look for the indices of build %d: %w", gen.Names.Build, err)
	}
	items := &batch{}
	for i, c := range children {
		of, found := parents[c.number()]
		if !found {
			return fmt.Errorf("table %s lacks product %d", gen.Table(), c.number())
		}
		items.body = c.appendItem(items.body, of, versioned)
		if items.ends = append(items.ends, len(items.body)); len(items.body) >= batchBytes || i == len(children)-1 {
			if err := p.deliver(ctx, gen.Indices[0], items); err != nil {
				return err
			}
			items = &batch{}
		}
	}
	return p.refreshAll(ctx, gen)
}

func (p *Pusher) refreshAll(ctx context.Context, gen *generation.Generation) error {
	return p.onAllShards(ctx, requestLimit, esapi.IndicesRefreshRequest{Index: gen.Indices})
}

func (p *Pusher) parentsOf(ctx context.Context, gen *generation.Generation, children []child) (map[uint32]parent, error) {
	numbers := make([]uint32, len(children))
	for i, c := range children {
		numbers[i] = c.number()
	}
	parents := make(map[uint32]parent, len(numbers))
	sql := fmt.Sprintf("SELECT %s, %s, %s FROM %s WHERE %s",
		generation.NumberColumn, generation.LeafColumn, generation.KeyColumn, gen.Table(), tosql.Where(rule.InSet(members.SetOf(numbers...))))
	return parents, p.db.Holding(gen.Need()).Read(ctx, sql, func(block []vector.Vector) error {
		for row, number := range block[numberAt].U32 {
			parents[number] = parent{gen.Indices[gen.Leaves[block[leafAt].Uint(row)].Index], string(block[keyAt].Text(row))}
		}
		return nil
	})
}

// appendItem appends the child's action line and document. Its _id starts with
// a space, as no key does.
func (c child) appendItem(out []byte, of parent, versioned bool) []byte {
	column, position := c.tag.Storage.Column, c.changes.Positions[c.at]
	out = fmt.Appendf(out, `{"index":{"_index":"%s","_id":" %s %d","routing":`, of.index, column, c.number())
	if out = appendString(out, []byte(of.key)); versioned {
		out = fmt.Appendf(out, `,"version":%d,"version_type":"external_gte"`, position*versionRoom)
	}
	out = append(out, "}}\n"+`{"`+searchdoc.KindField+`":{"name":"`+searchdoc.Live+`","parent":`...)
	out = fmt.Appendf(appendString(out, []byte(of.key)), `},"%s":"%s","%s":%d,"%s":%d`,
		searchdoc.ChildTagField, column, searchdoc.ChildNumberField, c.number(), searchdoc.ChildPositionField, position)
	code, text, _ := c.changes.At(c.at)
	if code != 0 {
		out = strconv.AppendInt(append(out, label(searchdoc.ChildCodeField)...), searchdoc.NumbersOf(c.tag).Of(code), 10)
	}
	if keywords := c.keywords(); keywords != nil {
		out = append(append(out, label(searchdoc.ChildKeywordField)...), '[')
		for _, keyword := range keywords {
			out = append(appendString(out, []byte(keyword)), ',')
		}
		out[len(out)-1] = ']'
	}
	if text != "" && c.tag.Search.Text {
		out = appendFoldedText(append(out, label(searchdoc.TextField(searchdoc.InChild(c.tag)))...), text)
	}
	return append(out, "}\n"...)
}
