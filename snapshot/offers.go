package snapshot

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/tags"
)

// MerchantColumn heads the merchant of a member in an export.
const MerchantColumn = "proposed_by"

// Call opens a pool for proposals. It is stored with the Definition.
type Call struct {
	Deadline   time.Time `json:"deadline" doc:"From this time on merchants can neither submit nor withdraw."`
	Fields     []Field   `json:"fields,omitempty" required:"false" doc:"What a merchant gives with each key."`
	Conditions []Term    `json:"conditions,omitempty" required:"false" doc:"What a proposal must meet, besides the pool's rule and require. Merchants read these."`
	Merchants  []string  `json:"merchants,omitempty" required:"false" doc:"The merchants who are invited. By default all are."`
	Owner      string    `json:"owner,omitempty" required:"false" doc:"A text or list tag that names each product's merchant, in any letter case. Other merchants cannot tell the product from an unknown key."`
	MaxKeys    *int      `json:"max_keys,omitempty" required:"false" doc:"How many different keys one merchant may try: 100,000 by default."`
	MaxTries   *int      `json:"max_tries,omitempty" required:"false" doc:"How often one merchant may have one key checked: 10 by default."`
}

// Field is one value that merchants give with a key.
type Field struct {
	Name        string    `json:"name" doc:"It must differ from every tag's name."`
	Type        tags.Type `json:"type" enum:"decimal,int,string,bool,date,time" doc:"The type of its values."`
	Required    bool      `json:"required,omitempty" required:"false" doc:"Whether every proposal must give it."`
	Description string    `json:"description,omitempty" required:"false" doc:"Words for the merchant."`
}

// Term is a named condition on a proposal.
type Term struct {
	Name string `json:"name" doc:"What a merchant is told when it fails."`
	Rule string `json:"rule" doc:"A rule over fields and tags, which may compare two of them or arithmetic on them: promo_price <= price * 0.8. A missing value fails."`
}

// FieldText writes a field's value in the form that is stored: "" if it is missing.
func FieldText(value tags.Value) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(tags.JSON(value, time.UTC))
}

// Value is the inverse of FieldText. It returns nil for text of another type.
func (f Field) Value(text string) tags.Value {
	if text == "" {
		return nil
	}
	var (
		value tags.Value
		err   error
	)
	switch f.Type {
	case tags.Decimal:
		value, err = decimal.NewFromString(text)
	case tags.Int:
		value, err = strconv.ParseInt(text, 10, 64)
	case tags.Bool:
		value, err = strconv.ParseBool(text)
	case tags.Day:
		value, err = tags.ParseDate(text)
	case tags.Time:
		value, err = time.Parse(time.RFC3339Nano, text)
	default:
		value = text
	}
	if err != nil {
		return nil
	}
	return value
}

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
