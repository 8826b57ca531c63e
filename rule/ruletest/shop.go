package ruletest

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// What every Shop has in common.
const (
	Key       = "sku"        // the tag that is the key
	Title     = "title"      // a text tag that seldom repeats
	Category  = "department" // a text tag with few values
	Separator = "|"          // between a list's items in CSV
)

// Shop is a small catalogue, with the day and zone that it is served in.
type Shop struct {
	Reference
	Columns []Column
	Rows    []Row // clean, as a build should store them
}

// Column is one of a Shop's tags.
type Column struct {
	Name  string
	Type  tags.Type
	Scale int // no value has more decimal places
}

// Select returns the keys that a rule selects, in byte order.
func (s *Shop) Select(text string) ([]string, error) {
	parsed, err := rule.Parse(text)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, row := range s.Rows {
		if s.Holds(parsed, row) {
			keys = append(keys, row[Key].(string))
		}
	}
	slices.Sort(keys)
	return keys, nil
}

// Types returns the type to declare for each tag but the key.
func (s *Shop) Types() map[string]tags.Type {
	types := map[string]tags.Type{}
	for _, column := range s.Columns {
		types[column.Name] = column.Type
	}
	delete(types, Key)
	return types
}

// CSV returns the products as a file with a header. Lists need Separator declared.
func (s *Shop) CSV() string {
	records := make([][]string, 1+len(s.Rows))
	for _, column := range s.Columns {
		records[0] = append(records[0], column.Name)
		for i, row := range s.Rows {
			records[i+1] = append(records[i+1], spell(i, s.cell(row[column.Name])))
		}
	}
	var file strings.Builder
	must(csv.NewWriter(&file).WriteAll(records))
	return file.String()
}

// JSONLines returns the products as a file with an object on each line.
func (s *Shop) JSONLines() string {
	var file strings.Builder
	for i, row := range s.Rows {
		object := map[string]any{}
		for _, column := range s.Columns {
			switch value := row[column.Name].(type) {
			case string, time.Time:
				object[column.Name] = spell(i, s.cell(value))
			default:
				object[column.Name] = tags.JSON(value, s.Zone)
			}
		}
		must(json.NewEncoder(&file).Encode(object))
	}
	return file.String()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// spell writes every other row in NFD, which must read the same.
func spell(row int, text string) string {
	if row%2 == 1 {
		return norm.NFD.String(text)
	}
	return text
}

func (s *Shop) cell(value tags.Value) string {
	switch v := value.(type) {
	case nil:
		return ""
	case []string:
		return strings.Join(v, Separator)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case time.Time:
		return v.In(s.Zone).Format(time.RFC3339Nano)
	}
	return fmt.Sprint(value)
}

// Env returns what rules over the shop compile in, for tests that run no build.
// Its tags are stored as in a day table if coded, or else as in a source's rows.
// Its pools number each product by its place in Rows.
func (s *Shop) Env(coded bool) rule.Env {
	catalogue := tags.NewCatalogue()
	for i, column := range s.Columns {
		tag := &tags.Tag{Name: column.Name, Type: column.Type, Scale: column.Scale}
		switch text := tag.Type == tags.String || tag.Type == tags.List; {
		case text && (!coded || tag.Name == Key || tag.Name == Title):
			tag.Storage.Form = tags.Text
		case !coded:
			tag.Storage.Form = tags.Open
		default:
			tag.Storage = codedStorage(tag, s.values(tag.Name))
		}
		tag.Storage.Column = fmt.Sprint("t", i+1)
		catalogue.Add(tag)
	}
	return rule.Env{Catalogue: catalogue, Today: s.Day, Zone: s.Zone, Pools: s.resolve}
}

// values returns a tag's values, or its lists' items.
func (s *Shop) values(name string) (values []tags.Value) {
	for _, row := range s.Rows {
		if items, ok := row[name].([]string); ok {
			for _, item := range items {
				values = append(values, item)
			}
		} else if row[name] != nil {
			values = append(values, row[name])
		}
	}
	return values
}

func codedStorage(tag *tags.Tag, values []tags.Value) tags.Storage {
	long := func(value tags.Value) bool {
		f := value.(float64)
		return math.Abs(f) > 1000 || math.Round(f*10)/10 != f
	}
	switch {
	case tag.Type == tags.Float && !slices.ContainsFunc(values, long):
		storage := tags.StepsStorage(big.NewInt(-10_000), big.NewInt(10_000), 1)
		storage.Places = 1
		return storage
	case tag.Type == tags.Float:
		for _, value := range values {
			if f := value.(float64); f > 1e38 || f < -1e38 || !decimal.NewFromFloat32(float32(f)).Equal(decimal.NewFromFloat(f)) {
				return tags.Storage{Form: tags.FloatBits, Bits: 64}
			}
		}
		return tags.Storage{Form: tags.FloatBits, Bits: 32}
	case !tag.Type.Whole():
		texts := make([]string, len(values))
		for i, value := range values {
			texts[i] = value.(string)
		}
		return tags.DictionaryStorage(texts)
	case len(values) == 0:
		return tags.StepsStorage(new(big.Int), new(big.Int), 1)
	}
	least, step := tag.Units(slices.MinFunc(values, tags.Compare)), new(big.Int)
	for _, value := range values {
		step.GCD(nil, nil, step, new(big.Int).Sub(tag.Units(value), least))
	}
	return tags.StepsStorage(least, tag.Units(slices.MaxFunc(values, tags.Compare)), max(1, step.Uint64()))
}
