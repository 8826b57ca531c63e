package api

import (
	"context"
	"io"
	"net/http"

	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/members"
	"github.com/assort-dev/assort/pool"
	"github.com/assort-dev/assort/snapshot"
	"github.com/assort-dev/assort/tags"
)

// SnapshotList is some of a pool's snapshots, newest first.
type SnapshotList struct {
	Snapshots []snapshot.Info `json:"snapshots" nullable:"false"`
}

type (
	snapshotsInput struct {
		PoolPath
		To    string `query:"to" doc:"YYYY-MM-DD. Only that day and those before it."`
		Limit int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	}
	diffInput struct {
		PoolPath
		From         string `query:"from" doc:"YYYY-MM-DD. By default the day with a snapshot before to."`
		To           string `query:"to" doc:"YYYY-MM-DD. By default the last day with a snapshot."`
		FromRevision int    `query:"from_revision" minimum:"1" doc:"By default the day's latest."`
		ToRevision   int    `query:"to_revision" minimum:"1" doc:"By default the day's latest."`
		Limit        int    `query:"limit" default:"1000" doc:"Keys in each list: 10,000 at most, and 0 for the counts alone."`
		Cursor       string `query:"cursor" doc:"The next of the page before."`
	}
	explainInput struct {
		PoolPath
		Key      string `query:"key" required:"true"`
		Day      string `query:"day" doc:"YYYY-MM-DD. By default the current members."`
		Revision int    `query:"revision" minimum:"1" doc:"By default the day's latest."`
	}
	sizesInput struct {
		PoolPath
		From string `query:"from" doc:"The first day. By default the range is 30 days long; it can be 366."`
		To   string `query:"to" doc:"The last day; by default the last with a snapshot."`
	}
	historyInput struct {
		PoolPath
		Body *snapshot.HistoryRequest
	}
	overlapInput struct {
		Pools []string `query:"pools,explode" doc:"Parted by commas, or repeated. By default every published pool."`
		Day   string   `query:"day" doc:"YYYY-MM-DD. By default the current members."`
	}
	exportInput struct {
		MemberColumns
		Format export.Format `query:"format" default:"csv" enum:"csv,tsv,xlsx,jsonl,parquet"`
	}
)

func (s *server) routeSnapshots() {
	route(s, operation(auth.ReadPools, http.MethodGet, "/pools/{name}/snapshots", "list-snapshots", "List a pool's snapshots"), s.snapshots)
	route(s, operation(auth.ReadPools, http.MethodGet, "/pools/{name}/diff", "diff-pool", "List who joined and left between two days, and why"), s.diff)
	route(s, operation(auth.ReadPools, http.MethodGet, "/pools/{name}/explain", "explain-member", "Say why a product is, or was, in or out"), s.explain)
	route(s, operation(auth.ReadPools, http.MethodGet, "/pools/{name}/history", "pool-sizes", "Give a pool's size by day"),
		func(ctx context.Context, in *sizesInput) (*snapshot.History, error) {
			return s.history(ctx, &historyInput{in.PoolPath, &snapshot.HistoryRequest{From: in.From, To: in.To}})
		})
	route(s, operation(auth.ReadPools, http.MethodPost, "/pools/{name}/history", "pool-history", "Give a pool's size and measures by day"), s.history)
	route(s, operation(auth.ReadPools, http.MethodGet, "/overlap", "overlap", "Count the members that pools share"), s.overlap)
	fileRoute(s, operation(auth.ReadMembers, http.MethodGet, "/pools/{name}/export", "export-pool", "Download a pool's members and their tags"),
		"The members in the pool's order. By default the columns are the key, title and category.",
		append(export.Untyped, export.Parquet), s.export)
}

// known refuses a name that is no pool's, which would otherwise pass for a pool with no snapshots.
// It also has any snapshot that is due taken.
func (s *server) known(ctx context.Context, in PoolPath) error {
	if _, err := s.Pools.Versions(ctx, in.name(), 0, 1); err != nil {
		return err
	}
	return s.Pools.Settle(ctx)
}

// optionalDay returns nil for a parameter that was left out.
func optionalDay(parameter, text string) (*tags.Date, error) {
	if text == "" {
		return nil, nil
	}
	day, err := tags.ParseDate(text)
	if err != nil {
		return nil, fault.Invalid("%s: %w", parameter, err)
	}
	return &day, nil
}

func (s *server) snapshots(ctx context.Context, in *snapshotsInput) (list SnapshotList, err error) {
	through, err := optionalDay("to", in.To)
	if err == nil {
		err = s.known(ctx, in.PoolPath)
	}
	if err == nil {
		list.Snapshots, err = s.Snapshots.List(ctx, in.name(), through, in.Limit)
	}
	return list, err
}

func (s *server) diff(ctx context.Context, in *diffInput) (*snapshot.Diff, error) {
	if err := s.known(ctx, in.PoolPath); err != nil {
		return nil, err
	}
	return s.Snapshots.Diff(ctx, snapshot.DiffRequest{
		Pool: in.name(), From: in.From, To: in.To, FromRevision: in.FromRevision, ToRevision: in.ToRevision, Limit: &in.Limit, Cursor: in.Cursor,
	})
}

func (s *server) explain(ctx context.Context, in *explainInput) (*snapshot.Explanation, error) {
	return s.Pools.Explain(ctx, in.name(), in.Day, in.Revision, in.Key)
}

func (s *server) history(ctx context.Context, in *historyInput) (*snapshot.History, error) {
	if err := s.known(ctx, in.PoolPath); err != nil {
		return nil, err
	}
	var request snapshot.HistoryRequest
	if in.Body != nil {
		request = *in.Body
	}
	request.Pool = in.name()
	return s.Snapshots.History(ctx, request, s.Olap)
}

func (s *server) overlap(ctx context.Context, in *overlapInput) (*snapshot.Overlap, error) {
	names, err := splitNames("pools", in.Pools)
	if err != nil {
		return nil, err
	}
	day, err := optionalDay("day", in.Day)
	if err == nil {
		err = s.Pools.Settle(ctx)
	}
	if err != nil {
		return nil, err
	}
	if day != nil {
		return s.Snapshots.OverlapOn(ctx, names, *day)
	}
	if len(names) == 0 {
		all, err := s.Pools.List(ctx, pool.ListRequest{})
		if err != nil {
			return nil, err
		}
		for _, summary := range all {
			if summary.Published != nil {
				names = append(names, summary.Name)
			}
		}
	}
	lists := map[string]*members.List{}
	for _, name := range names {
		record, err := s.Pools.Snapshot(ctx, name, "", 0)
		if err != nil {
			return nil, err
		}
		lists[name] = record.Members
	}
	return snapshot.OverlapOf(lists)
}

func (s *server) export(ctx context.Context, in *exportInput) (file, error) {
	columns, err := splitNames("columns", in.Columns)
	if err != nil {
		return file{}, err
	}
	record, err := s.Pools.Snapshot(ctx, in.name(), in.Day, in.Revision)
	if err != nil {
		return file{}, err
	}
	write := func(w io.Writer) error { return s.Snapshots.Export(ctx, w, record, in.Format, columns) }
	return file{record.Pool + "-" + record.Day.String(), in.Format, write}, nil
}
