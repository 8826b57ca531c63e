package api

import (
	"context"
	"encoding/csv"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/pool"
)

// MemberColumns is the part of a request that chooses a day's members and their tags.
type MemberColumns struct {
	PoolPath
	Day      string   `query:"day" doc:"YYYY-MM-DD, for that day's latest snapshot. By default the current members."`
	Revision int      `query:"revision" minimum:"1" doc:"By default the day's latest."`
	Columns  []string `query:"columns,explode" doc:"Tags to give with each key, or * for all. Part them by commas, or repeat the parameter. Put a name that holds a comma in double quotes."`
}

// splitNames reads a parameter that is repeated, or parted by commas, or both.
func splitNames(parameter string, values []string) (names []string, err error) {
	for _, value := range values {
		if strings.TrimSpace(value) == "" {
			continue
		}
		reader := csv.NewReader(strings.NewReader(value))
		reader.LazyQuotes, reader.TrimLeadingSpace = true, true
		lines, err := reader.ReadAll()
		if err != nil || len(lines) != 1 {
			return nil, fault.Invalid("%s: cannot read %.100q; part the names by commas", parameter, value)
		}
		names = append(names, lines[0]...)
	}
	return names, nil
}

type (
	membersInput struct {
		MemberColumns
		Limit       int    `query:"limit" default:"1000" doc:"Members on the page: 100,000 at most, and 0 for the count alone."`
		Cursor      string `query:"cursor" doc:"The next of the page before."`
		IfNoneMatch string `header:"If-None-Match" doc:"The ETag of an earlier answer, to get 304 if the page is the same."`
	}
	membersOutput struct {
		Status       int
		ETag         string `header:"ETag"`
		CacheControl string `header:"Cache-Control"`
		Body         *pool.Members
	}
	changesInput struct {
		PoolPath
		After string `query:"after" doc:"The changes_after of the members, or the next of earlier changes. Without it the feed starts from the empty pool."`
		Limit int    `query:"limit" default:"1000" doc:"Changes on the page: 100,000 at most."`
	}
)

// routeMembers adds what marketing systems read.
func (s *server) routeMembers() {
	members := operation(auth.ReadMembers, http.MethodGet, "/pools/{name}/members", "list-members", "List a pool's members in its order")
	members.Responses = map[string]*huma.Response{"304": {Description: "The page is the one that If-None-Match names."}}
	register(s, members, s.members)

	route(s, operation(auth.ReadMembers, http.MethodGet, "/pools/{name}/changes", "list-changes", "Follow who joins and leaves a pool"),
		func(ctx context.Context, in *changesInput) (*pool.Changes, error) {
			return s.Pools.Changes(ctx, pool.ChangesRequest{Pool: in.name(), After: in.After, Limit: &in.Limit})
		})
	hotRoute[pool.MembershipRequest, pool.Membership](s,
		operation(auth.ReadMembers, http.MethodPost, "/membership", "membership", "Ask which pools hold some products"), s.Pools.AppendMembership)
}

func (s *server) members(ctx context.Context, in *membersInput) (*membersOutput, error) {
	columns, err := splitNames("columns", in.Columns)
	if err != nil {
		return nil, err
	}
	page, err := s.Pools.Members(ctx, pool.MembersRequest{
		Pool: in.name(), Day: in.Day, Revision: in.Revision, Columns: columns, Limit: &in.Limit, Cursor: in.Cursor,
	})
	if err != nil {
		return nil, err
	}
	// The caller may keep the page, if it asks each time whether that still holds.
	out := &membersOutput{Status: http.StatusOK, ETag: page.ETag, CacheControl: "private, no-cache", Body: page}
	if listsTag(in.IfNoneMatch, page.ETag) {
		out.Status = http.StatusNotModified
	}
	return out, nil
}
