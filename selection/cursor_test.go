package selection

import (
	"errors"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

var sampleCursor = cursor{build: 7, binding: math.MaxUint64, Position: Position{
	Key:  "奶\x00\xff",
	Sort: []Stored{{Code: math.MaxUint64}, {}, {Text: "o'clock"}},
}}

func TestACursorReadsBackAsItWasWritten(t *testing.T) {
	got, err := parseCursor(sampleCursor.String())
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(sampleCursor, *got, cmp.AllowUnexported(cursor{})); diff != "" {
		t.Error(diff)
	}
}

func TestACursorCutShortOrAlteredIsRefused(t *testing.T) {
	whole := sampleCursor.String()
	for i := range len(whole) {
		other := "A"
		if whole[i] == 'A' {
			other = "B"
		}
		for _, damaged := range []string{whole[:i], whole[:i] + other + whole[i+1:], whole[:i] + "\n" + whole[i:]} {
			if _, err := parseCursor(damaged); !errors.Is(err, fault.ErrInvalid) {
				t.Errorf("%q gave %v", damaged, err)
			}
		}
	}
}

func TestACursorHoldsOnlyValuesThatItsTagsCanStore(t *testing.T) {
	coded := tags.DictionaryStorage([]string{"a", "b"})
	for name, test := range map[string]struct {
		storage tags.Storage
		sort    []Stored
		valid   bool
	}{
		"the last code":          {coded, []Stored{{Code: 2}}, true},
		"a missing value":        {coded, []Stored{{}}, true},
		"a code past the last":   {coded, []Stored{{Code: 3}}, false},
		"text for a coded tag":   {coded, []Stored{{Code: 1, Text: "a"}}, false},
		"a code for text":        {tags.Storage{Form: tags.Text}, []Stored{{Code: 1}}, false},
		"letters for a number":   {tags.Storage{Form: tags.Digits}, []Stored{{Text: "1x1"}}, false},
		"fewer values than tags": {coded, nil, false},
	} {
		c := cursor{Position: Position{Sort: test.sort}}
		if _, err := c.resume(0, []Order{{Tag: &tags.Tag{Storage: test.storage}}}); (err == nil) != test.valid {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzParseCursor(f *testing.F) {
	f.Add(sampleCursor.String())
	f.Add(cursor{}.String())
	f.Add("________________")
	f.Fuzz(func(t *testing.T, encoded string) {
		c, err := parseCursor(encoded)
		if err != nil && !errors.Is(err, fault.ErrInvalid) {
			t.Fatalf("not the caller's fault: %v", err)
		}
		if err == nil && (len(c.Sort) > MaxSort || c.String() != encoded) {
			t.Fatalf("accepted %q as %+v", encoded, c)
		}
	})
}
