package api

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"
	"github.com/dustin/go-humanize"

	"github.com/assort-dev/assort/internal/suggest"
)

// mostCauses bounds a problem's size, whatever the request's.
const mostCauses = 10

// requestProblem words huma's refusal of a request that does not fit its
// schema. The causes go into the detail, which is all that many callers show.
func requestProblem(ctx huma.Context, status int, message string, causes ...error) huma.StatusError {
	var parts []string
	for _, cause := range causes[:min(len(causes), mostCauses)] {
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok && ctx != nil {
			parts = append(parts, describe(ctx, status, detail))
		} else if cause != nil {
			parts = append(parts, cause.Error())
		}
	}
	slices.Sort(parts)
	if more := len(causes) - mostCauses; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	switch {
	case status == http.StatusUnprocessableEntity:
		status = http.StatusBadRequest
	case status == http.StatusRequestEntityTooLarge && ctx != nil:
		message = tooLarge(ctx.Operation().MaxBodyBytes)
	case slices.Contains(parts, errTooManyValues.Error()):
		status = http.StatusRequestEntityTooLarge
	}
	return newProblem(status, cmp.Or(strings.Join(parts, "; "), message))
}

func describe(ctx huma.Context, status int, cause *huma.ErrorDetail) string {
	in, place, _ := strings.Cut(cause.Location, ".")
	switch {
	case status == http.StatusUnsupportedMediaType:
		return "send the body as application/json"
	case cause.Message == errTooManyValues.Error():
		return cause.Message
	case status == http.StatusBadRequest:
		return "the body is not valid JSON: " + cause.Message
	case cause.Message == validation.MsgUnexpectedProperty:
		steps := strings.Split(place, ".")
		last := len(steps) - 1
		return fmt.Sprintf("unknown field %.100q%s", place, hint(steps[last], fieldsAt(ctx, steps[:last])))
	case cause.Message == validation.MsgExpectedRFC3339DateTime:
		return fmt.Sprintf("%.100s: write the time with its offset, like 2026-06-01T09:00:00+08:00 or 2026-06-01T01:00:00Z", place)
	case in == "query" && strings.HasPrefix(cause.Message, "unknown"):
		var known []string
		for _, parameter := range ctx.Operation().Parameters {
			if parameter.In == in {
				known = append(known, parameter.Name)
			}
		}
		return fmt.Sprintf("unknown query parameter %.100q%s", place, hint(place, known))
	}
	return fmt.Sprintf("%.100s: %.300s", cmp.Or(place, in), cause.Message)
}

func hint(name string, known []string) string {
	if nearest := suggest.Hint(name, known); nearest != "" || len(known) == 0 {
		return nearest
	}
	return " (known: " + strings.Join(known, ", ") + ")"
}

// fieldsAt lists the fields of the object that steps such as "measures[0]" lead to.
func fieldsAt(ctx huma.Context, steps []string) []string {
	registry, _ := ctx.Operation().Metadata[registryKey].(huma.Registry)
	object := func(schema *huma.Schema) *huma.Schema {
		for schema != nil && (schema.Items != nil || schema.Ref != "") {
			if schema.Items != nil {
				schema = schema.Items
			} else {
				schema = registry.SchemaFromRef(schema.Ref)
			}
		}
		return cmp.Or(schema, &huma.Schema{})
	}
	schema := object(ctx.Operation().RequestBody.Content["application/json"].Schema)
	for _, step := range steps {
		name, _, _ := strings.Cut(step, "[")
		schema = object(schema.Properties[name])
	}
	return slices.Sorted(maps.Keys(schema.Properties))
}

// registryKey is where an operation's metadata holds the schemas that it refers to.
const registryKey = "registry"

func tooLarge(limit int64) string {
	return fmt.Sprintf("the body is too large: the limit here is %s; send it in parts", humanize.IBytes(uint64(limit)))
}
