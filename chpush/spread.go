package chpush

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/members"
)

// Delivery is how one cluster stands with one generation's table.
type Delivery struct {
	Cluster  string
	Copied   bool // just now
	Down     bool // one of its shards does not answer
	Warnings []string
	Err      error // why the cluster lacks it
}

// Spreader copies finished tables from cluster to cluster.
type Spreader struct {
	db         *clickhouse.DB
	topologies []*clickhouse.Topology
	down       []error
}

// NewSpreader finds out which clusters can take a table now: those with a server up in every shard.
func NewSpreader(ctx context.Context, db *clickhouse.DB) *Spreader {
	clusters := db.Clusters()
	s := &Spreader{db: db.Anywhere(), topologies: make([]*clickhouse.Topology, len(clusters)), down: make([]error, len(clusters))}
	var asking sync.WaitGroup
	for i, cluster := range clusters {
		asking.Go(func() {
			if s.topologies[i], s.down[i] = cluster.Topology(ctx); s.down[i] == nil {
				_, s.down[i] = s.topologies[i].Writers()
			}
		})
	}
	asking.Wait()
	return s
}

// Spread gives gen's table to each cluster that cannot read it whole, from any
// that can. Every server checks every row of its share before it may be read.
func (s *Spreader) Spread(ctx context.Context, gen *generation.Generation) []Delivery {
	holders := s.db.Holding(gen.Need())
	health := holders.Recount(ctx).Clusters
	for i := range health {
		if s.down[i] == nil && !health[i].Whole { // perhaps only for a server that has just come back
			health = holders.Examine(ctx).Clusters
			break
		}
	}
	deliveries := make([]Delivery, len(health))
	var copying sync.WaitGroup
	for i, cluster := range health {
		d := &deliveries[i]
		if d.Cluster, d.Down, d.Err = cluster.Name, s.down[i] != nil, s.down[i]; d.Err == nil && !cluster.Whole {
			copying.Go(func() {
				d.Warnings, d.Err = s.copyTo(ctx, s.topologies[i], gen)
				if d.Copied = d.Err == nil; errors.Is(d.Err, errWhole) {
					d.Err = nil
				}
			})
		}
	}
	copying.Wait()
	if slices.ContainsFunc(deliveries, func(d Delivery) bool { return d.Copied }) {
		holders.Recount(ctx) // so that reads may go there at once
	}
	return deliveries
}

var errWhole = errors.New("the cluster can read the table after all")

func (s *Spreader) copyTo(ctx context.Context, topology *clickhouse.Topology, gen *generation.Generation) ([]string, error) {
	writers, err := topology.Writers()
	if err != nil {
		return nil, err
	}
	table, holders := Table(gen), s.db.Holding(gen.Need())
	shardOf := fmt.Sprintf("%s %% %d", table.ShardBy, len(writers))
	wants, source := make([]summary, len(writers)), ""
	err = holders.Do(ctx, func(ctx context.Context, on *clickhouse.DB) error {
		var (
			shard uint64
			found summary
		)
		source = on.Name()
		query := fmt.Sprintf("SELECT toUInt64(%s) AS part, count(), sum(%s) FROM %s GROUP BY part", shardOf, generation.StampColumn, table.Name)
		return on.Each(ctx, query, func() error {
			wants[shard] = found
			return nil
		}, &shard, &found.Rows, &found.Stamps)
	})
	if err != nil {
		return nil, err
	}
	// A server may have missed just a probe. Its cluster may be the only holder, and must not be taken apart.
	if source == writers[0].Name() {
		return nil, errWhole
	}
	// An earlier one may say that the rows lie on fewer shards.
	for _, node := range topology.Nodes() {
		if node.Down == nil && node.Cluster() != "" {
			if err := node.Exec(ctx, "DROP TABLE IF EXISTS "+table.Name+" SYNC"); err != nil {
				return nil, node.Wrap(err)
			}
		}
	}
	warnings := make([][]string, len(writers))
	err = inTurns(ctx, writers, func(ctx context.Context, node clickhouse.Node) error {
		at := node.Shard - 1
		want, rows := newSeal(wants[at]), fmt.Sprintf("%s WHERE %s = %d", table.Name, shardOf, at)
		_, err := keepCopy(ctx, node, table, want, func(draft string) error { return carry(ctx, holders, rows, node, draft) })
		if err == nil {
			warnings[at], err = copyAround(ctx, topology.Groups[at], node, table, want)
		}
		return err
	})
	if err == nil {
		err = topology.Distribute(ctx, table, len(writers))
	}
	if err != nil {
		return nil, fmt.Errorf("copy table %s: %w", table.Name, err)
	}
	return slices.Concat(warnings...), nil
}

// carry fills a table by way of this process, since clusters need not be able to reach each other.
func carry(ctx context.Context, from clickhouse.Holders, rows string, to clickhouse.Node, table string) error {
	columns, err := to.StoredColumns(ctx, table)
	if err != nil {
		return err
	}
	var writeErr error // which is not to be held against the holder
	err = from.Do(ctx, func(reading context.Context, on *clickhouse.DB) error {
		if err := headroom.Wait(reading, on.Address()); err != nil {
			return err
		}
		if writeErr = to.Exec(ctx, "TRUNCATE TABLE "+table); writeErr != nil {
			return nil // it is returned below
		}
		err := on.ReadRaw(reading, columns.Names, rows, func(_ uint64, data []byte) error {
			writeErr = to.InsertRaw(ctx, table, columns.Typed, data)
			return writeErr
		})
		if writeErr != nil {
			return nil // it is returned below
		}
		return err
	})
	return cmp.Or(err, writeErr)
}

// ArchiveEverywhere is Archive on each cluster that has the day table. It fails
// only if none makes the archive, since Spread can bring that to the rest.
func ArchiveEverywhere(ctx context.Context, db *clickhouse.DB, gen *generation.Generation, products *members.Set) error {
	var failures []error
	for _, cluster := range db.Clusters() {
		failures = append(failures, Archive(ctx, cluster, gen, products))
	}
	if slices.Contains(failures, nil) {
		return nil
	}
	return errors.Join(failures...)
}
