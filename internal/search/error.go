package search

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
)

// Error is the engine's refusal of a request, or of one item in it. It decodes
// from the object in which the engine says so.
type Error struct {
	Status int    `json:"status"`
	Cause  *Cause `json:"error"`
}

// Cause is one link in the engine's chain of reasons.
type Cause struct {
	Type      string  `json:"type"`
	Reason    string  `json:"reason"`
	CausedBy  *Cause  `json:"caused_by"`
	RootCause []Cause `json:"root_cause"`
}

func refusal(status int, body []byte) *Error {
	var refused Error
	if json.Unmarshal(body, &refused) != nil {
		// This is a proxy's page, which may repeat the request's credentials.
		refused.Cause = nil
	}
	refused.Status = status
	return &refused
}

func (e *Error) Error() string {
	var reasons []string
	for _, cause := range e.Cause.chain() {
		// A reason may quote the whole query or document.
		if reason := fmt.Sprintf("%s: %.300s", cause.Type, cause.Reason); !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	if e.Status == http.StatusUnauthorized {
		reasons = append(reasons, "check search.user and search.password, or search.api_key")
	}
	if e.Status == http.StatusForbidden && CausedBy(e, "security_exception") {
		reasons = append(reasons, "assort needs the cluster privilege monitor, and all on the indices that start with search.prefix")
	}
	if len(reasons) == 0 {
		reasons = append(reasons, http.StatusText(e.Status))
	}
	return fmt.Sprintf("the search engine answered %d: %s", e.Status, strings.Join(reasons, "; "))
}

// Is makes an overloaded or failing engine an outage.
func (e *Error) Is(target error) bool {
	return target == fault.ErrUnavailable && (e.Status == http.StatusTooManyRequests || e.Status >= http.StatusInternalServerError)
}

// CausedBy reports whether err is a refusal with a cause of one of these types.
func CausedBy(err error, types ...string) bool {
	refused, ok := errors.AsType[*Error](err)
	return ok && slices.ContainsFunc(refused.Cause.chain(), func(c *Cause) bool { return slices.Contains(types, c.Type) })
}

func (c *Cause) chain() []*Cause {
	if c == nil {
		return nil
	}
	chain := append([]*Cause{c}, c.CausedBy.chain()...)
	if len(c.RootCause) > 0 {
		chain = append(chain, &c.RootCause[0])
	}
	return chain
}

// Outcome is the part of an answer that says whether all shards took part.
type Outcome struct {
	TimedOut bool `json:"timed_out"`
	Shards   struct {
		Total      int `json:"total"`
		Successful int `json:"successful"`
		Failed     int `json:"failed"`
		Failures   []struct {
			Reason *Cause `json:"reason"`
		} `json:"failures"`
	} `json:"_shards"`
}

// Err reports an answer that is only partial.
func (o *Outcome) Err() error {
	switch {
	case len(o.Shards.Failures) > 0:
		return &Error{Status: http.StatusServiceUnavailable, Cause: o.Shards.Failures[0].Reason}
	case o.TimedOut || o.Shards.Failed > 0:
		return fault.Unavailable("the search engine answered from only some of its shards")
	}
	return nil
}
