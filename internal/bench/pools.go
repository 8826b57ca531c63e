package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assort-dev/assort/internal/bench/baseline"
	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
	"github.com/assort-dev/assort/pool"
)

const poolCount = 200

// PoolCosts is what the pools part measured.
type PoolCosts struct {
	Members int `json:"members"` // of all the pools, added up

	SnapshotSeconds float64 `json:"snapshot_seconds"` // within the build
	ArchiveSeconds  float64 `json:"archive_seconds"`  // days later, to copy and check the rows before the day table goes
	MetadataBytes   uint64  `json:"metadata_bytes"`
	ArchiveBytes    uint64  `json:"archive_bytes"`
	BaselineSeconds float64 `json:"baseline_seconds,omitzero"`
	BaselineBytes   uint64  `json:"baseline_bytes,omitzero"`

	ProposalSeconds float64 `json:"proposal_seconds"` // to check and store one full submission

	PublishSeconds float64 `json:"publish_seconds"` // of half the catalogue
	ExportSeconds  float64 `json:"export_seconds"`
	ExportBytes    int64   `json:"export_bytes"`
	MemoryBefore   uint64  `json:"memory_before_export,omitzero"` // resident bytes
	MemoryPeak     uint64  `json:"memory_peak_in_export,omitzero"`
}

// measurePools has a server of its own, without the search engine, which pools do not use.
func (r *run) measurePools(ctx context.Context) error {
	r.noteMemory()
	defer r.stopServer()
	pools, err := r.publishPools(ctx)
	if err != nil {
		return err
	}
	if err := r.measureSnapshots(ctx); err != nil {
		return err
	}
	members := make([][]string, len(pools))
	for i, p := range pools {
		if members[i], err = r.server.members(ctx, p.Name, synthetic.Day.String()); err != nil {
			return err
		}
		r.report.Pools.Members += len(members[i])
	}
	if err := r.measureMembership(ctx, pools, members); err != nil {
		return err
	}
	if err := inTurn(ctx, r.measureProposals, r.measureHalf); err != nil {
		return err
	}
	r.stopServer()
	return r.snapshotInBaseline(ctx, pools, members)
}

// publishPools publishes on a build that lacks the few products with no brand.
// The next build has them, so it changes most pools, as a night's does.
func (r *run) publishPools(ctx context.Context) ([]workload.Pool, error) {
	// The short lifetime only lets a day table go within the run.
	if err := r.startFresh(ctx, "enabled: false", "builds: {cursor_lifetime: "+briefLifetime.String()+"}\n"); err != nil {
		return nil, err
	}
	if err := r.server.buildWhere(ctx, synthetic.Brand+" is not missing"); err != nil {
		return nil, err
	}
	sample, err := r.files.Sample(ctx, r.db, sampleSize)
	if err != nil {
		return nil, err
	}
	pools, err := workload.New(r.files.Catalogue, sample).Pools(poolCount, r.Products, func(q workload.Question) ([]uint64, error) {
		answer, err := r.server.ask(ctx, q)
		return answer.Funnel, err
	})
	for i := 0; i < len(pools) && err == nil; i++ {
		if err = r.server.save(ctx, pools[i]); err == nil {
			err = r.server.publish(ctx, pools[i])
		}
	}
	return pools, err
}

func poolPath(name string) string { return "/api/v1/pools/" + name }

func (v *server) save(ctx context.Context, p workload.Pool) error {
	definition := pool.Definition{Rule: p.Rule(), Include: p.Pinned}
	if p.Best != "" {
		definition.Sort, definition.Limit = []string{"-" + p.Best}, &p.Limit
	}
	if p.PerBrand > 0 {
		definition.Caps = []pool.Cap{{Per: synthetic.Brand, Max: p.PerBrand}}
	}
	return v.call(ctx, http.MethodPut, poolPath(p.Name), definition, nil)
}

func (v *server) publish(ctx context.Context, p workload.Pool) error {
	return v.call(ctx, http.MethodPost, poolPath(p.Name)+"/publish", pool.PublishRequest{Force: true}, nil)
}

func (v *server) members(ctx context.Context, name, day string) (keys []string, err error) {
	for cursor := ""; ; {
		var page pool.Members
		query := url.Values{"day": {day}, "limit": {fmt.Sprint(pool.MaxPage)}, "cursor": {cursor}}
		if err := v.call(ctx, http.MethodGet, poolPath(name)+"/members?"+query.Encode(), nil, &page); err != nil {
			return nil, err
		}
		if keys, cursor = append(keys, page.Keys...), page.Next; cursor == "" {
			return keys, nil
		}
	}
}

// sameKeys names the first difference, since a whole diff could be megabytes long.
func (r *run) sameKeys(p workload.Pool, want, got []string) error {
	if slices.Equal(want, got) {
		r.report.Checked++
		return nil
	}
	at := 0
	for at < min(len(want), len(got)) && want[at] == got[at] {
		at++
	}
	return fmt.Errorf("%w for the pool %s (%s): the baseline has %d members and assort %d, and they part at rank %d",
		ErrMismatch, p.Name, p.Rule(), len(want), len(got), at+1)
}

// measureMembership checks each answer against the pools' members, which are in turn checked against the baseline's.
func (r *run) measureMembership(ctx context.Context, pools []workload.Pool, members [][]string) error {
	const batch, batches = 100, 100
	keys, err := r.files.Keys(ctx, r.db, batch*batches)
	if err != nil {
		return err
	}
	poolsOf := map[string][]string{}
	for _, key := range keys {
		poolsOf[key] = nil
	}
	for i, p := range pools {
		for _, key := range members[i] {
			if held, asked := poolsOf[key]; asked {
				poolsOf[key] = append(held, p.Name)
			}
		}
	}
	var requests []repeated
	for some := range slices.Chunk(keys, batch) {
		wire, err := r.server.wire(ctx, "/api/v1/membership", pool.MembershipRequest{Keys: some})
		if err != nil {
			return err
		}
		want := map[string][]string{}
		for _, key := range some {
			want[key] = poolsOf[key]
		}
		requests = append(requests, repeated{request: wire, verify: func(text []byte) error {
			var answer pool.Membership
			if err := json.Unmarshal(text, &answer); err != nil {
				return err
			}
			if diff := cmp.Diff(want, answer.Members, cmpopts.EquateEmpty()); diff != "" {
				return fmt.Errorf("%w for membership (- the pools' members, + the answer):\n%s", ErrMismatch, diff)
			}
			return nil
		}})
	}
	return r.holdRates(ctx, "membership", requests)
}

func (r *run) snapshotInBaseline(ctx context.Context, pools []workload.Pool, members [][]string) error {
	if r.NoBaseline {
		return nil
	}
	r.Log.Info("snapshotting each pool in the baseline")
	table := baseline.Table{DB: r.db}
	// Other parts weigh the baseline's whole database.
	defer func() { _ = table.DropSnapshots(context.WithoutCancel(ctx)) }()
	err := inTurn(ctx, table.DropSnapshots, r.settle,
		timed(&r.report.Pools.BaselineSeconds, func(ctx context.Context) error { return table.Snapshot(ctx, pools) }), r.settle)
	if err != nil {
		return err
	}
	for i, p := range pools {
		want, err := table.Frozen(ctx, p)
		if err == nil {
			err = r.sameKeys(p, want, members[i])
		}
		if err != nil {
			return err
		}
	}
	r.report.Pools.BaselineBytes, err = r.tableBytes(ctx, baseline.Name, baseline.SnapshotsName)
	return err
}

// judgePools holds the pools to their targets.
func (r *Report) judgePools() {
	p := r.Pools
	if p.Members == 0 {
		return
	}
	r.add(Figure{Name: "proposals, up to 100,000 checked and stored", Unit: "s", Assort: p.ProposalSeconds, Floor: 5, AtMost: true})
	name := fmt.Sprintf("snapshots of %d pools, ", poolCount)
	r.add(Figure{Name: name + "in the build", Unit: "s", Assort: p.SnapshotSeconds, Baseline: p.BaselineSeconds, Scale: Speedup, Floor: 5, Goal: 20})
	r.add(Figure{Name: name + "with archiving", Unit: "s", Assort: p.SnapshotSeconds + p.ArchiveSeconds, Baseline: p.BaselineSeconds, Scale: Speedup, Floor: 5, Goal: 10})
	r.add(Figure{Name: name + "disk", Unit: "MB", Assort: float64(p.MetadataBytes+p.ArchiveBytes) / megabyte, Baseline: float64(p.BaselineBytes) / megabyte,
		Scale: Percent, Floor: 20, Goal: 15, AtMost: true})
	name = "pool of " + number(float64(workload.HalfOf(r.Products).Limit)) + ", "
	r.add(Figure{Name: name + "publish", Unit: "s", Assort: p.PublishSeconds, Floor: 2, Goal: 1, AtMost: true})
	r.add(Figure{Name: name + "export", Unit: "s", Assort: p.ExportSeconds})
	if p.MemoryPeak > 0 {
		// Rounded up, since a zero would read as not measured.
		growth := (max(p.MemoryPeak, p.MemoryBefore)-p.MemoryBefore)/megabyte + 1
		r.add(Figure{Name: name + "memory to export", Unit: "MB", Assort: float64(growth), Floor: 100, Goal: 50, AtMost: true})
	}
}

func (p PoolCosts) footnote() string {
	checked := "and each agreed with the baseline's"
	if p.BaselineSeconds == 0 {
		checked = "unchecked without the baseline"
	}
	return fmt.Sprintf("The %d pools have %s members in all, %s.\nTheir snapshots take %s MB of metadata and %s MB of archive. The export is %s MB of CSV.",
		poolCount, number(float64(p.Members)), checked,
		number(float64(p.MetadataBytes)/megabyte), number(float64(p.ArchiveBytes)/megabyte), number(float64(p.ExportBytes)/megabyte))
}
