package api

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// RuleText is a rule to check.
type RuleText struct {
	Text string `json:"text" doc:"The rule."`
}

// CheckedRule is a rule as text and as a tree, and what is wrong with it.
type CheckedRule struct {
	Text   string      `json:"text" doc:"The rule."`
	Tree   *rule.Tree  `json:"tree,omitempty" doc:"Absent if the text does not parse."`
	Fault  *rule.Error `json:"fault,omitempty" doc:"The first fault in its syntax, or against the tags and pools being served."`
	Reason *Reason     `json:"reason,omitempty" doc:"The fault's message as a code and its values."`
}

// RuleHead is an unfinished rule.
type RuleHead struct {
	Text string `json:"text" doc:"The rule up to the cursor."`
}

// Completions is what may be typed next.
type Completions struct {
	Offset  int          `json:"offset" doc:"An option replaces the text from here, in code points from 0."`
	Options []Completion `json:"options" nullable:"false" doc:"Those that hold what has been typed."`
}

// Completion is one way to go on.
type Completion struct {
	Text  string `json:"text" doc:"As a rule writes it."`
	Kind  string `json:"kind" enum:"tag,value,pool,word" doc:"A word is a keyword or an operator."`
	Label string `json:"label,omitempty" doc:"Of a tag."`
	Count uint64 `json:"count,omitempty" doc:"The products that have the value."`
}

func (s *server) routeRules() {
	route(s, operation(auth.ReadCatalogue, http.MethodPost, "/rules/parse", "parse-rule", "Check a rule, and give its tree"),
		func(ctx context.Context, in *jsonBody[RuleText]) (CheckedRule, error) {
			return s.checkRule(ctx, in.Body.Text)
		})
	route(s, operation(auth.ReadCatalogue, http.MethodPost, "/rules/print", "print-rule", "Write a tree as a rule, and check it"),
		func(ctx context.Context, in *jsonBody[rule.Tree]) (CheckedRule, error) {
			text, err := in.Body.Print()
			if err != nil {
				return CheckedRule{}, err
			}
			return s.checkRule(ctx, text)
		})
	route(s, operation(auth.ReadCatalogue, http.MethodPost, "/rules/complete", "complete-rule", "Suggest what to type next in a rule"),
		func(ctx context.Context, in *jsonBody[RuleHead]) (Completions, error) {
			return s.completeRule(ctx, in.Body.Text)
		})
}

func (s *server) checkRule(ctx context.Context, text string) (CheckedRule, error) {
	checked := CheckedRule{Text: text}
	tree, err := rule.ParseTree(text)
	if err == nil {
		checked.Tree, err = &tree, s.Selection.Check(ctx, text)
	}
	if checked.Fault, _ = errors.AsType[*rule.Error](err); checked.Fault != nil {
		checked.Reason, err = reasonOf(checked.Fault), nil // finding it is the answer
	}
	return checked, err
}

func (s *server) completeRule(ctx context.Context, head string) (Completions, error) {
	const longest = 100_000 // each candidate costs a parse
	if len(head) > longest {
		return Completions{}, fault.Invalid("completion reads at most %d bytes of a rule", longest)
	}
	served, err := s.Store.Current(ctx)
	if err != nil {
		return Completions{}, err
	}
	gap := rule.Complete(head, served.Catalogue)
	found, typed := Completions{Offset: utf8.RuneCountInString(head[:gap.Start]), Options: []Completion{}}, tags.Fold(gap.Typed)
	offer := func(option Completion) {
		if strings.Contains(tags.Fold(option.Text+"\n"+option.Label), typed) {
			found.Options = append(found.Options, option)
		}
	}
	if gap.Tags {
		for _, tag := range served.Catalogue.Tags {
			offer(Completion{Text: rule.QuoteName(tag.Name), Kind: "tag", Label: tag.Label})
		}
	}
	for _, word := range gap.Words {
		if strings.HasPrefix(word, typed) {
			offer(Completion{Text: word, Kind: "word"})
		}
	}
	if gap.Pools && auth.From(ctx).Can(auth.ReadPools) {
		pools, err := s.Pools.List(ctx, pool.ListRequest{})
		if err != nil {
			return found, err
		}
		for _, p := range pools {
			if p.Published != nil {
				offer(Completion{Text: rule.QuoteText(p.Name), Kind: "pool"})
			}
		}
	}
	if tag := gap.ValuesOf; tag != nil && !tag.Type.Numeric() {
		list, err := s.Selection.Values(ctx, selection.ValuesRequest{Tag: tag.Name, Text: gap.Typed})
		if err != nil {
			return found, err
		}
		for _, value := range list.Values {
			text, _ := value.Value.(string)
			found.Options = append(found.Options, Completion{Text: rule.QuoteText(text), Kind: "value", Count: value.Count})
		}
	}
	return found, nil
}
