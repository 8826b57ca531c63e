package snapshot

import (
	"fmt"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/tags"
)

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
