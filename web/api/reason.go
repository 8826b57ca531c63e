package api

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/suggest"
)

// Reason is a message for programs to test, and to put into other words.
type Reason struct {
	Code   ReasonCode         `json:"code" doc:"It stays the same when the message is reworded."`
	Place  string             `json:"place,omitempty" doc:"The field or step that the message names before it gives the reason, such as rule or caps[0]."`
	Params map[string]string  `json:"params,omitempty" doc:"The values in the message, by name. nearest is the known name that a misspelt one may have meant."`
	Parts  map[string]*Reason `json:"parts,omitempty" doc:"Those params that are messages themselves."`
}

// ReasonCode names a message.
type ReasonCode string

// Schema lists the codes, so that a generated client knows them all.
func (ReasonCode) Schema(huma.Registry) *huma.Schema {
	var codes []string
	for _, entry := range reasonCodes {
		codes = append(codes, strings.Fields(entry)[0])
	}
	slices.Sort(codes)
	schema := &huma.Schema{Type: huma.TypeString}
	for _, code := range slices.Compact(codes) {
		schema.Enum = append(schema.Enum, code)
	}
	return schema
}

var formatVerb = regexp.MustCompile(`%[.\d]*[a-z]`)

func verbsOf(format string) []string {
	return formatVerb.FindAllString(strings.ReplaceAll(format, "%%", ""), -1)
}

// reasonOf returns nil for a message that has no code.
func reasonOf(err error) *Reason {
	worded, ok := errors.AsType[fault.Worded](err)
	if !ok {
		return nil
	}
	phrase := worded.Phrase()
	reason, before := coded(phrase), ""
	if last := len(phrase.Args) - 1; reason == nil && last >= 0 {
		// As in "rule: %w", the message may only say where another applies.
		if cause, ok := phrase.Args[last].(error); ok {
			if before, ok = strings.CutSuffix(phrase.Error(), cause.Error()); ok {
				reason = reasonOf(cause)
			}
		}
	}
	if reason != nil {
		outer, _ := strings.CutSuffix(err.Error(), worded.Error())
		reason.Place = strings.TrimSuffix(outer+before+reason.Place, ": ")
	}
	return reason
}

// coded formats each value as the message does, and so cuts long ones alike.
func coded(phrase *fault.Phrase) *Reason {
	entry, known := reasonCodes[phrase.Format]
	if !known {
		return nil
	}
	names := strings.Fields(entry)
	reason := &Reason{Code: ReasonCode(names[0]), Params: map[string]string{}, Parts: map[string]*Reason{}}
	for i, verb := range verbsOf(phrase.Format) {
		name, arg := names[i+1], phrase.Args[i]
		text := fmt.Sprintf(strings.Replace(verb, "w", "v", 1), arg)
		if name == "nearest" {
			text = suggest.Hinted(text)
		} else if bare, err := strconv.Unquote(text); err == nil && text[0] == '"' {
			text = bare
		}
		if text != "" {
			reason.Params[name] = text
		}
		if inner, ok := arg.(error); ok {
			if part := reasonOf(inner); part != nil {
				reason.Parts[name] = part
			}
		}
	}
	return reason
}
