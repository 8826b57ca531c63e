package snapshot

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/tags"
)

// MerchantColumn heads the merchant of a member in an export.
const MerchantColumn = "proposed_by"

// Offers is the accepted proposals that a publish took in. It never changes, and
// the snapshots that follow that publish share it.
type Offers struct {
	stored  storedOffers
	set     *members.Set
	encoded []byte
	hash    string
}

type storedOffers struct {
	Fields    []Field    `json:"fields"`
	Numbers   []uint32   `json:"numbers"` // rising
	Merchants []string   `json:"merchants"`
	Texts     [][]string `json:"texts"` // by product, and then by field
}

// Offer is one product's accepted proposal.
type Offer struct {
	Number   uint32
	Merchant string
	Texts    []string // by field, from FieldText
}

// Proposed is what a merchant gave with a product.
type Proposed struct {
	Merchant string         `json:"merchant" doc:"Who proposed the product."`
	Fields   map[string]any `json:"fields" doc:"The pool's fields. A missing value is null."`
}

// NewOffers takes over offers, which are of distinct products.
func NewOffers(fields []Field, offers []Offer) *Offers {
	slices.SortFunc(offers, func(a, b Offer) int { return int(a.Number) - int(b.Number) })
	s := storedOffers{Fields: fields}
	for _, offer := range offers {
		s.Numbers, s.Merchants, s.Texts = append(s.Numbers, offer.Number), append(s.Merchants, offer.Merchant), append(s.Texts, offer.Texts)
	}
	encoded, _ := json.Marshal(s) // it holds only text and numbers
	return s.ready(encoded)
}

func (s storedOffers) ready(encoded []byte) *Offers {
	return &Offers{stored: s, set: members.SetOf(s.Numbers...), encoded: encoded, hash: hashOf(encoded)}
}

// Set returns the products that have an offer.
func (o *Offers) Set() *members.Set { return o.set }

// Hash stands for every product, merchant and value. It is "" for nil.
func (o *Offers) Hash() string {
	if o == nil {
		return ""
	}
	return o.hash
}

// Of returns a product's offer, or false if it has none, as in nil Offers.
func (o *Offers) Of(number uint32) (Offer, bool) {
	if o == nil {
		return Offer{}, false
	}
	at, found := slices.BinarySearch(o.stored.Numbers, number)
	if !found {
		return Offer{}, false
	}
	return Offer{number, o.stored.Merchants[at], o.stored.Texts[at]}, true
}

// Proposed returns a product's offer as the API shows it, or nil.
func (o *Offers) Proposed(number uint32, zone *time.Location) *Proposed {
	offer, found := o.Of(number)
	if !found {
		return nil
	}
	proposed := &Proposed{Merchant: offer.Merchant, Fields: make(map[string]any, len(offer.Texts))}
	for i, field := range o.stored.Fields {
		proposed.Fields[field.Name] = tags.JSON(field.Value(offer.Texts[i]), zone)
	}
	return proposed
}

// columns describes what an export adds to the tags: the fields, and then the merchant.
func (o *Offers) columns() (columns []*tags.Tag) {
	if o == nil {
		return nil
	}
	for _, field := range o.stored.Fields {
		if columns = append(columns, &tags.Tag{Name: field.Name, Type: field.Type}); field.Type == tags.Decimal {
			columns[len(columns)-1].Scale = tags.MaxScale
		}
	}
	return append(columns, &tags.Tag{Name: MerchantColumn, Type: tags.String})
}

// read fills row with a product's values of columns.
func (o *Offers) read(number uint32, row []any) {
	clear(row)
	if offer, found := o.Of(number); found {
		for i, field := range o.stored.Fields {
			row[i] = field.Value(offer.Texts[i])
		}
		row[len(offer.Texts)] = offer.Merchant
	}
}

// TagColumns leaves out the names of fields, which come with every member unasked.
func (o *Offers) TagColumns(names []string) []string {
	own := tags.NewCatalogue(o.columns()...)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return own.Lookup(name) != nil })
}

// addOffers stores nothing, and returns "", for nil.
func (b *blobs) addOffers(o *Offers) string {
	if o != nil {
		b.data[o.hash] = o.encoded
	}
	return o.Hash()
}

func (r *blobReader) offers(hash string) *Offers {
	return readBlob(r, hash, func(data []byte) (*Offers, int, error) {
		var s storedOffers
		err := json.Unmarshal(data, &s)
		return s.ready(data), 5 * len(data), err
	})
}
