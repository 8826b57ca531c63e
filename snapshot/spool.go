package snapshot

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/tags"
)

// spool holds rows in a temporary file, to be read in any order. The table is
// thus scanned once, and a slow download holds nothing open in ClickHouse.
//
// A stored value is a varint code, or a varint length and its text. A list is
// its number of items, and then each of those.
type spool struct {
	file   *os.File
	tags   []*tags.Tag
	spots  []spot // by number
	buffer []byte
}

type spot struct {
	number, size uint32
	offset       int64
}

func (s *Store) spool(ctx context.Context, gen *generation.Generation, products *members.Set, wanted []*tags.Tag) (*spool, error) {
	if s.deps.Scratch != "" {
		if err := os.MkdirAll(s.deps.Scratch, 0o700); err != nil {
			return nil, err
		}
	}
	file, err := os.CreateTemp(s.deps.Scratch, "export-")
	if err != nil {
		return nil, err
	}
	p := &spool{file: file, tags: wanted, spots: make([]spot, 0, products.Len())}
	// Without a name, the file goes with the process however that ends.
	if err = os.Remove(file.Name()); err == nil {
		err = p.fill(ctx, s, gen, products)
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *spool) close() { _ = p.file.Close() } // nothing in it is to be kept

func (p *spool) fill(ctx context.Context, s *Store, gen *generation.Generation, products *members.Set) error {
	const bufferBytes, blockRows = 256 << 10, 8192
	out, offset := bufio.NewWriterSize(p.file, bufferBytes), int64(0)
	query := fmt.Sprintf("SELECT %s, %s FROM %s WHERE %s SETTINGS max_block_size = %d", generation.NumberColumn,
		sqltext.Join(p.tags, func(tag *tags.Tag) string { return tag.Storage.Column }), gen.Table(), tosql.Where(rule.InSet(products)), blockRows)
	err := s.deps.DB.Holding(gen.Need()).Read(ctx, query, func(block []vector.Vector) error {
		for row, number := range block[0].U32 {
			p.buffer = p.buffer[:0]
			for t, tag := range p.tags {
				p.buffer = appendCell(p.buffer, tag, &block[t+1], row)
			}
			if _, err := out.Write(p.buffer); err != nil {
				return err
			}
			p.spots = append(p.spots, spot{number, uint32(len(p.buffer)), offset})
			offset += int64(len(p.buffer))
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(p.spots, func(a, b spot) int { return cmp.Compare(a.number, b.number) })
	return out.Flush()
}

func appendCell(data []byte, tag *tags.Tag, column *vector.Vector, row int) []byte {
	first, end := row, row+1
	if tag.Type == tags.List {
		first, end = column.Items(row)
		data = binary.AppendUvarint(data, uint64(end-first))
	}
	for i := first; i < end; i++ {
		if tag.Storage.Coded() {
			data = binary.AppendUvarint(data, column.Uint(i))
		} else {
			data = append(binary.AppendUvarint(data, uint64(len(column.Text(i)))), column.Text(i)...)
		}
	}
	return data
}

// read fills row with a product's values, all missing if the table lacked it.
func (p *spool) read(number uint32, row []tags.Value) error {
	clear(row)
	at, found := slices.BinarySearchFunc(p.spots, number, func(s spot, number uint32) int { return cmp.Compare(s.number, number) })
	if !found {
		return nil
	}
	size := int(p.spots[at].size)
	p.buffer = slices.Grow(p.buffer[:0], size)[:size]
	if _, err := p.file.ReadAt(p.buffer, p.spots[at].offset); err != nil {
		return fmt.Errorf("read back the rows to export: %w", err)
	}
	data := cells(p.buffer)
	for t, tag := range p.tags {
		if tag.Type != tags.List {
			row[t] = data.value(tag)
		} else if items := make([]string, data.varint()); len(items) > 0 {
			for i := range items {
				items[i] = data.value(tag).(string)
			}
			row[t] = items
		}
	}
	return nil
}

// cells is what is left of a spooled row.
type cells []byte

func (c *cells) varint() uint64 {
	value, size := binary.Uvarint(*c)
	*c = (*c)[size:]
	return value
}

func (c *cells) text() string {
	n := c.varint()
	text := string((*c)[:n])
	*c = (*c)[n:]
	return text
}

func (c *cells) value(tag *tags.Tag) tags.Value {
	if tag.Storage.Coded() {
		return tag.Decode(c.varint())
	}
	return tag.DecodeText(c.text())
}
