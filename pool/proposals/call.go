package proposals

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/rule/terms"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

// MaxBatch is the most proposals in one submission, withdrawal or list of ids.
const MaxBatch = 100_000

const (
	maxFields     = 20
	maxConditions = 20
	maxMerchants  = 10_000
	maxName       = 120 // characters
	maxValue      = 500 // characters of a key, or of a field's text

	defaultKeys, mostKeys = 100_000, 1_000_000
	defaultTries          = 10

	keyColumn = "key"
)

var (
	fieldTypes = []tags.Type{tags.Decimal, tags.Int, tags.String, tags.Bool, tags.Day, tags.Time}
	// ownColumns head the other columns of the files that hold fields.
	ownColumns = slices.Concat(exportColumns, []string{snapshot.MerchantColumn})
	ownChecks  = []string{InCatalogue, ByFields, ByRule, ByRequire}
)

func maxKeys(call *snapshot.Call) int  { return *cmp.Or(call.MaxKeys, new(defaultKeys)) }
func maxTries(call *snapshot.Call) int { return *cmp.Or(call.MaxTries, new(defaultTries)) }

func count(n int) string { return humanize.Comma(int64(n)) }

// Check implements pool.Proposals.
func (Source) Check(call *snapshot.Call, gen *generation.Generation) error {
	_, badTime := json.Marshal(call.Deadline)
	switch {
	case call.Deadline.IsZero() || badTime != nil:
		return fault.Invalid("deadline needs an RFC 3339 time, such as 2026-06-01T09:00:00Z")
	case len(call.Fields) > maxFields || len(call.Conditions) > maxConditions || len(call.Merchants) > maxMerchants:
		return fault.Invalid("there may be at most %d fields, %d conditions and %s merchants", maxFields, maxConditions, count(maxMerchants))
	case call.Merchants != nil && len(call.Merchants) == 0:
		return fault.Invalid("merchants is an empty list; name some, or leave it out to invite all")
	case maxKeys(call) < 1 || maxKeys(call) > mostKeys:
		return fault.Invalid("max_keys is %d; use 1 to %s", maxKeys(call), count(mostKeys))
	case maxTries(call) < 1:
		return fault.Invalid("max_tries is %d; use 1 or more", maxTries(call))
	}
	taken := slices.Clone(ownColumns)
	for i, field := range call.Fields {
		err := cmp.Or(claim(&taken, field.Name), checkText("description", field.Description, pool.MaxText))
		switch {
		case err != nil:
		case !slices.Contains(fieldTypes, field.Type):
			err = fault.Invalid("the type is %.40q; use one of %v", field.Type, fieldTypes)
		case gen != nil && gen.Catalogue.Lookup(field.Name) != nil:
			err = fault.Invalid("%q is the name of a tag, and a condition could not tell the two apart; choose another", field.Name)
		}
		if err != nil {
			return fmt.Errorf("fields[%d]: %w", i, err)
		}
	}
	taken = slices.Clone(ownChecks)
	for i, term := range call.Conditions {
		err := cmp.Or(claim(&taken, term.Name), checkText("rule", term.Rule, pool.MaxText))
		if err == nil {
			err = terms.CheckSyntax(term.Rule)
		}
		if err != nil {
			return fmt.Errorf("conditions[%d]: %w", i, err)
		}
	}
	if gen == nil {
		return nil
	}
	_, err := newJudge(call, gen)
	return err
}

// claim adds a name to those that are taken.
func claim(taken *[]string, name string) error {
	first, _ := utf8.DecodeRuneInString(name)
	switch {
	case !unicode.In(first, unicode.Letter, unicode.Digit) || name != tags.Clean(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fault.Invalid("%.80q cannot be a name; begin with a letter or digit, and use one line with no outer spaces", name)
	case slices.Contains(*taken, tags.Key(name)):
		return fault.Invalid("the name %.80q is taken; choose another", name)
	}
	*taken = append(*taken, tags.Key(name))
	return checkText("name", name, maxName)
}

func checkText(what, text string, most int) error {
	if utf8.RuneCountInString(text) > most {
		return fault.Invalid("%s has more than %s characters", what, count(most))
	}
	if strings.ContainsRune(text, 0) || !utf8.ValidString(text) {
		return fault.Invalid("%s holds bytes that are not text", what)
	}
	return nil
}
