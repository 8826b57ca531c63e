package columns

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// wordBytes is what a word takes besides its text: in the list, the map and its items.
const wordBytes = 112

// lexicon codes the values of a live text or list tag in the order of their
// first sight, so that its column can be sliced and edited like a number's. A
// whole list is one word. It only ever grows.
type lexicon struct {
	list  bool
	words atomic.Pointer[[]word] // by code; 0 is missing
	size  atomic.Int64

	mu     sync.Mutex
	byText map[string]uint32
}

type word struct {
	items  []string // just one, for text
	folded string   // for text
}

func newLexicon(tag *tags.Tag) *lexicon {
	l := &lexicon{list: tag.Type == tags.List, byText: map[string]uint32{"": 0}}
	l.words.Store(&[]word{{}})
	return l
}

// all returns the words so far. A nil lexicon has none.
func (l *lexicon) all() []word {
	if l == nil {
		return nil
	}
	return *l.words.Load()
}

func (l *lexicon) bytes() int64 {
	if l == nil {
		return 0
	}
	return l.size.Load()
}

// wasteful reports whether most words must be out of use.
func (l *lexicon) wasteful(rows int) bool { return len(l.all()) > 3*rows+1024 }

// codesOf returns the code of each change.
func (l *lexicon) codesOf(changes generation.Changes) []uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	var key []byte
	codes := make([]uint64, changes.Len())
	for i := range codes {
		_, text, items := changes.At(i)
		key = append(key[:0], text...)
		for _, item := range items {
			key = appendItem(key, item)
		}
		codes[i] = l.code(key)
	}
	return codes
}

// appendItem adds to the key of a list. That of a text is the text itself.
func appendItem[T string | []byte](key []byte, item T) []byte {
	return append(binary.LittleEndian.AppendUint32(key, uint32(len(item))), item...)
}

// code finds or adds a word. The caller holds the lock.
func (l *lexicon) code(key []byte) uint64 {
	if code, found := l.byText[string(key)]; found {
		return uint64(code)
	}
	var added word
	text := string(key)
	if !l.list {
		added = word{items: []string{text}, folded: tags.Fold(text)}
	}
	for at := 0; l.list && at < len(key); {
		end := at + 4 + int(binary.LittleEndian.Uint32(key[at:]))
		added.items, at = append(added.items, text[at+4:end]), end
	}
	words := append(l.all(), added)
	l.words.Store(&words)
	l.byText[text] = uint32(len(words) - 1)
	l.size.Add(int64(wordBytes + 2*len(text)))
	return uint64(len(words) - 1)
}

// spans returns the codes of the words so far that pass a test.
func (l *lexicon) spans(test rule.Cond) (spans []rule.Span) {
	var passes func(w word) bool
	switch t := test.(type) {
	case rule.Match:
		passes = func(w word) bool { return t.Holds(w.folded) }
	case rule.In, rule.Range:
		holds := func(item string) bool { return rule.HoldsForText(test, item) }
		passes = func(w word) bool { return slices.ContainsFunc(w.items, holds) }
	default:
		return []rule.Span{{First: 1, Last: math.MaxUint64}}
	}
	words := l.all()
	for code := uint64(1); code < uint64(len(words)); code++ {
		switch last := len(spans) - 1; {
		case !passes(words[code]):
		case last >= 0 && spans[last].Last+1 == code:
			spans[last].Last = code
		default:
			spans = append(spans, rule.Span{First: code, Last: code})
		}
	}
	return spans
}

// readLive reads a live tag's column as it was built.
func (r reader) readLive(ctx context.Context, p part) (*liveColumn, error) {
	var (
		words *lexicon
		key   []byte
	)
	if !p.tag.Storage.Coded() {
		words = newLexicon(p.tag)
	}
	codes := make([]uint64, r.layout.rows())
	err := r.scan(ctx, p.sql(), func(values *vector.Vector, rows []uint32) error {
		for i, row := range rows {
			switch {
			case words == nil:
				codes[row] = values.Uint(i)
			case !words.list:
				codes[row] = words.code(values.Text(i))
			default:
				key = key[:0]
				for item, end := values.Items(i); item < end; item++ {
					key = appendItem(key, values.Text(item))
				}
				codes[row] = words.code(key)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return newLiveColumn(r.layout, words, codes), nil
}
