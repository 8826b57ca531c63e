package live

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/suggest"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
)

const (
	maxUpdates = 250_000 // in one request
	// leastUpdateBytes is less than any update takes in JSON.
	leastUpdateBytes = 16
	shape            = `{"updates": [{"key": "A1", "tags": {"stock": 3}}]}`
)

// intake checks updates against the served generation, and encodes those that
// pass. It reads JSON by hand, since reflection would cost more than all else.
type intake struct {
	*Service
	p           *projection
	times, days *cells.Parser
	arrival     int64

	request  *request
	rejected []Rejection
	index    int

	// newKeys is the keys that would have to wait for a product; nil while there is plainly room.
	newKeys map[string]bool
	unknown map[string]error // the names of tags that take no updates, and why

	decoder, part jx.Decoder
	entry         entry
}

func (s *Service) newIntake(ctx context.Context, size int) (*intake, error) {
	gen, err := s.deps.Store.Current(ctx)
	if err != nil {
		return nil, err
	}
	p, err := s.project(ctx, gen)
	if err != nil {
		return nil, err
	}
	in := &intake{Service: s, p: p, request: &request{judge: p}, rejected: []Rejection{}}
	if in.arrival, err = s.arrive(ctx); err != nil {
		return nil, err
	}
	in.request.data, in.entry.day = make([]byte, 0, size/2), dayOf(s.now())
	if int(p.waiting.Load())+size/leastUpdateBytes > s.config.MaxWaiting {
		in.newKeys = map[string]bool{}
	}
	if in.times, err = cells.NewParser(cells.Decision{Reading: cells.Reading{Type: tags.Time}}, gen.Zone.Location); err != nil {
		return nil, err
	}
	in.days, err = cells.NewParser(cells.Decision{Reading: cells.Reading{Type: tags.Day}}, gen.Zone.Location)
	return in, err
}

// readBatch reads a Request. After an error it has taken none of it.
func (in *intake) readBatch(body []byte, undated int64) error {
	var updates []jx.Raw
	found, d := false, jx.DecodeBytes(bytes.TrimPrefix(body, []byte("\uFEFF")))
	var refusal error
	err := d.ObjBytes(func(d *jx.Decoder, field []byte) error {
		if found = string(field) == "updates"; !found {
			refusal = fault.Invalid("the body has an unknown field %.60q; send %s", field, shape)
			return refusal
		}
		return d.Arr(func(d *jx.Decoder) error {
			if len(updates) == maxUpdates {
				refusal = fault.Invalid("there are more than the limit of %d updates; send them in parts", maxUpdates)
				return refusal
			}
			update, err := d.Raw()
			updates = append(updates, update)
			return err
		})
	})
	if refusal != nil {
		return refusal
	}
	if err != nil || !found || !atEnd(d) {
		if err := syntaxFault(body); err != nil {
			return fault.Invalid("the body is %w", err)
		}
		return fault.Invalid("the body must have a list of updates, as in %s", shape)
	}
	for _, update := range updates {
		in.read(update, nil, undated)
	}
	return nil
}

func atEnd(d *jx.Decoder) bool { return errors.Is(d.Skip(), io.EOF) }

// syntaxFault says where text stops being JSON, if it does.
func syntaxFault(text []byte) error {
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return fmt.Errorf("not JSON at byte %d: %w", broken.Offset, broken)
	}
	return nil
}

// read accepts or rejects one update, which is valid JSON. The key and time are for one that has none.
func (in *intake) read(update, key []byte, undated int64) {
	if err := in.check(update, key, undated); err != nil {
		in.reject(err)
		return
	}
	in.request.add(&in.entry)
	in.index++
}

func (in *intake) reject(reason error) {
	in.rejected = append(in.rejected, Rejection{in.index, reason.Error()})
	in.index++
}

func (in *intake) check(update, key []byte, undated int64) error {
	e, d := &in.entry, &in.decoder
	e.key, e.time, e.values = key, undated, e.values[:0]
	if d.ResetBytes(update); d.Next() != jx.Object {
		return fmt.Errorf("an update is an object with a key and tags, not %s", cite(update))
	}
	fields, err := d.ObjIter()
	for err == nil && fields.Next() {
		switch field := fields.Key(); string(field) {
		case "key":
			err = in.readKey(d)
		case "tags":
			err = in.readTags(d)
		case "time":
			err = in.readTime(d)
		default:
			err = fmt.Errorf("unknown field %.60q; an update has key, tags and time", field)
		}
	}
	if err = cmp.Or(err, fields.Err()); err != nil {
		return err
	}
	if !isPlain(e.key) {
		e.key = []byte(tags.Clean(string(e.key)))
	}
	switch ahead := time.Duration(in.config.MaxAhead); {
	case len(e.key) == 0:
		return errors.New("the key is missing")
	case len(e.key) > tags.MaxKeyBytes || !utf8.Valid(e.key):
		return fmt.Errorf("the key must be UTF-8 text of at most %d bytes", tags.MaxKeyBytes)
	case len(e.values) == 0:
		return errors.New("it sets no tags")
	case e.time > in.arrival+ahead.Microseconds():
		return fmt.Errorf("its time, %s, is more than %s in the future, and would shut out every update until then; check the sender's clock and time zone",
			time.UnixMicro(e.time).UTC().Format(time.RFC3339), ahead)
	}
	return in.findRoom(e.key)
}

// isPlain reports whether text is ASCII that tags.Clean would leave as it is.
func isPlain(text []byte) bool {
	return len(text) > 0 && text[0] > ' ' && text[len(text)-1] > ' ' && !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf })
}

func (in *intake) readKey(d *jx.Decoder) (err error) {
	if d.Next() == jx.String {
		in.entry.key, err = d.StrBytes()
		return err
	}
	// As in a file, the integer 7 is the key "7".
	raw, err := rawValue(d)
	if in.entry.key = raw; err == nil && len(bytes.TrimLeft(raw, "0123456789")) > 0 {
		return fmt.Errorf("the key must be text, not %s", cite(raw))
	}
	return err
}

func (in *intake) readTime(d *jx.Decoder) error {
	raw, err := rawValue(d)
	if err != nil || raw[0] == 'n' {
		return err
	}
	var ok bool
	if in.entry.time, ok = in.moment(raw, in.times); !ok {
		return fmt.Errorf("time must be such as \"2026-03-01T12:00:00Z\", not %s", cite(raw))
	}
	return nil
}

func (in *intake) readTags(d *jx.Decoder) error {
	if d.Next() != jx.Object {
		return errors.New(`tags must be an object, such as {"stock": 3}`)
	}
	fields, err := d.ObjIter()
	for err == nil && fields.Next() {
		t := in.p.targets[string(fields.Key())]
		if t == nil || t.derived {
			if t, err = in.findTag(string(fields.Key())); err != nil {
				return err
			}
		}
		var v value
		if v, err = in.readValue(d, t.tag); err == nil {
			in.entry.values = append(in.entry.values, tagged{name: t.name, value: v})
		}
	}
	return cmp.Or(err, fields.Err())
}

// findTag finds a tag whatever its letter case, or says why it takes no updates.
func (in *intake) findTag(name string) (*target, error) {
	// Looking for a similar name is slow, so a batch gets only a few.
	const mostHints, longestName = 20, 200
	if err := in.unknown[name]; err != nil {
		return nil, err
	}
	var err error
	switch tag := in.p.gen.Catalogue.Lookup(name); {
	case tag == nil && (len(in.unknown) >= mostHints || len(name) > longestName):
		return nil, fmt.Errorf("unknown tag %.200q", name)
	case tag == nil:
		err = fmt.Errorf("unknown tag %q%s", name, suggest.Hint(name, in.p.gen.Catalogue.Names()))
	case !tag.Live:
		err = fmt.Errorf("%s is not a live tag; give it `live: true` in the config, and build", tag.Name)
	case in.p.targets[tag.Name].derived:
		err = fmt.Errorf("%s is worked out from other live tags; update those", tag.Name)
	default:
		return in.p.targets[tag.Name], nil
	}
	if in.unknown == nil {
		in.unknown = map[string]error{}
	}
	in.unknown[name] = err
	return nil, err
}

// findRoom refuses a key that would be one too many of those that wait for a product.
func (in *intake) findRoom(key []byte) error {
	if in.newKeys == nil || in.newKeys[string(key)] {
		return nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if id, known := in.state.ids[string(key)]; known && (in.p.number(id) != 0 || in.state.days[id] != 0) {
		return nil
	}
	if int(in.p.waiting.Load())+len(in.newKeys) >= in.config.MaxWaiting {
		return fmt.Errorf("no product has this key, and %d such keys already wait for a build, which is the most; check the keys, or raise live.max_waiting", in.config.MaxWaiting)
	}
	in.newKeys[string(key)] = true
	return nil
}

// cite shortens a piece of JSON for a message.
func cite(raw []byte) string {
	const longest = 60
	if len(raw) > longest {
		return strings.ToValidUTF8(string(raw[:longest]), "") + "…"
	}
	return strings.ToValidUTF8(string(raw), "?")
}
