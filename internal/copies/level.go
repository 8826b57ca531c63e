package copies

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/discard"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/headroom"
	"github.com/assort-dev/assort/internal/sqltext"
)

// rowsPerStep is after how many rows the copying of a table can be paused, at the end of a partition.
const rowsPerStep = 1 << 20

// levelling returns the step that gives a copy what it lacks of some tables.
func (s *Set) levelling(chosen Choice) step {
	return func(ctx context.Context, from, to Copy) error {
		if err := s.dropDrafts(ctx, to.DB, 24*time.Hour); err != nil {
			return err
		}
		return s.level(ctx, from, to, chosen, false)
	}
}

// dropDrafts gets rid of those that are at least so old, which copies that broke off have left.
func (s *Set) dropDrafts(ctx context.Context, db *clickhouse.DB, age time.Duration) error {
	var drafts []string
	err := db.Row(ctx, fmt.Sprintf("SELECT groupArray(name) FROM system.tables WHERE database = currentDatabase() AND startsWith(name, %s) AND metadata_modification_time <= now() - %d",
		sqltext.String(s.drafts()), int(age.Seconds())), &drafts)
	if err != nil {
		return err
	}
	return discard.Tables(ctx, db, drafts...)
}

// level makes a copy's tables like the leading one's. Only with exact, which is for a copy
// that is not read, does it drop what the leading one lacks.
func (s *Set) level(ctx context.Context, from, to Copy, chosen Choice, exact bool) (err error) {
	for range tries {
		if err = s.levelOnce(ctx, from, to, chosen, exact); err == nil || ctx.Err() != nil || errors.Is(err, fault.ErrUnavailable) {
			break
		}
	}
	return err
}

func (s *Set) levelOnce(ctx context.Context, from, to Copy, chosen Choice, exact bool) error {
	has, err := s.inventory(ctx, to.DB, chosen)
	if err != nil {
		return err
	}
	wants, err := s.inventory(ctx, from.DB, chosen)
	if err == nil {
		err = s.check(ctx, from) // the list of a server that has lost its disk must not be followed
	}
	if err == nil && exact {
		err = dropStrays(ctx, to, has, wants)
	}
	if err != nil {
		return err
	}
	// A dictionary comes after the table that it reads, and is named after it.
	for _, name := range slices.Sorted(maps.Keys(wants)) {
		t := transfer{from: from, to: to, name: name, kind: kindOf(name), want: wants[name], has: has[name], exact: exact, drafts: s.drafts()}
		lock, _ := s.filling.LoadOrStore([2]string{to.Address, family(name)}, new(sync.Mutex))
		lock.(*sync.Mutex).Lock()
		err := t.run(ctx)
		lock.(*sync.Mutex).Unlock()
		if err != nil {
			return fmt.Errorf("copy table %s to %s: %w", name, to.Address, err)
		}
	}
	return nil
}

// family is the part of a name that many builds' tables share.
func family(name string) string {
	first, _, _ := strings.Cut(name, "_")
	return strings.TrimRight(first, "0123456789")
}

// drafts starts the names of the tables that are being filled.
func (s *Set) drafts() string { return "draft_" + s.store.Instance() + "_" }

// dropStrays drops the tables that the leading copy lacks or defines otherwise, from the server and from has.
func dropStrays(ctx context.Context, to Copy, has, wants map[string]table) error {
	var strays []string
	for name, t := range has {
		// A replica takes a change of its columns from the others.
		if want, wanted := wants[name]; wanted && (want.definition == t.definition || t.path != "" && t.path == want.path) {
			continue
		}
		if delete(has, name); !t.definition.IsDictionary() {
			strays = append(strays, name)
		} else if err := to.Exec(ctx, "DROP DICTIONARY IF EXISTS "+name+" SYNC"); err != nil {
			return err
		}
	}
	return discard.Now(ctx, to.DB, strays...)
}

// transfer brings one table of a copy up to the leading one's.
type transfer struct {
	from, to Copy
	name     string
	kind
	want, has table
	exact     bool
	drafts    string
}

func (t transfer) run(ctx context.Context) error {
	missing := t.has.definition == ""
	switch {
	case t.want.definition.IsDictionary() && missing:
		return Create(ctx, t.to.DB, t.name, t.want.definition)
	case t.want.definition.IsDictionary():
		return nil
	case missing && t.replicated && t.to.Replicated:
		if err := t.to.CreateReplica(ctx, t.name, t.want.definition.createSQL(t.to.Node, t.name, t.name)); err != nil {
			return err
		}
		t.has.path = t.to.KeeperPath(t.name)
	case missing: // it gets its name only when it is whole
		return t.draft(ctx, slices.Collect(maps.Keys(t.want.rows)), func(draft string) error { return t.to.Exec(ctx, "RENAME TABLE "+draft+" TO "+t.name) })
	}
	if t.want.path != "" && t.want.path == t.has.path {
		return t.to.SyncReplica(ctx, t.name, clickhouse.NewParts, 5*time.Minute)
	}
	var strays []string
	for partition := range t.has.rows {
		if _, wanted := t.want.rows[partition]; !wanted && t.exact {
			strays = append(strays, "DROP PARTITION ID "+sqltext.String(partition))
		}
	}
	if len(strays) > 0 {
		if err := t.to.Exec(clickhouse.WithSettings(ctx, clickhouse.Settings{"max_partition_size_to_drop": 0}), "ALTER TABLE "+t.name+" "+strings.Join(strays, ", ")); err != nil {
			return err
		}
	}
	var wrong []string
	for partition, rows := range t.want.rows {
		same := rows == t.has.rows[partition]
		if t.hashed {
			var err error
			if same, err = t.extend(ctx, "_partition_id = "+sqltext.String(partition)); err != nil {
				return err
			}
		}
		if !same {
			wrong = append(wrong, partition)
		}
	}
	if len(wrong) == 0 {
		return nil
	}
	return t.draft(ctx, wrong, func(draft string) error {
		return t.to.Exec(ctx, "ALTER TABLE "+t.name+" "+sqltext.Join(wrong, func(id string) string { return "REPLACE PARTITION ID " + sqltext.String(id) + " FROM " + draft }))
	})
}

// extend adds the newer rows of a partition, if the copy has just the older ones, and reports whether it does.
func (t transfer) extend(ctx context.Context, partition string) (bool, error) {
	rising, older := "0", partition
	if t.rising != "" {
		rising = t.rising
	}
	if err := t.giveWay(ctx); err != nil {
		return false, err
	}
	var has, wants [3]uint64
	tally := func(c Copy, where string, into *[3]uint64) error {
		return c.Row(ctx, fmt.Sprintf("SELECT count(), sum(cityHash64(tuple(*))), toUInt64(max(%s)) FROM %s", rising, t.rows(where)), &into[0], &into[1], &into[2])
	}
	if err := tally(t.to, partition, &has); err != nil {
		return false, err
	}
	older += fmt.Sprintf(" AND %s <= %d", rising, has[2])
	if err := tally(t.from, older, &wants); err != nil || has != wants {
		return false, err
	}
	return true, relay(ctx, t.from, t.to, t.name, t.rows(fmt.Sprintf("%s AND %s > %d", partition, rising, has[2])), t.name)
}

// rows returns what to select the rows that meet a condition from.
func (t transfer) rows(where string) string {
	if t.stream {
		return t.name + " FINAL WHERE " + where
	}
	return t.name + " WHERE " + where
}

// draft fills a new table on the copy with some of the partitions, and has it put in place.
func (t transfer) draft(ctx context.Context, partitions []string, place func(draft string) error) (err error) {
	draft := t.drafts + strings.ToLower(rand.Text())
	if err := t.to.Exec(ctx, t.want.definition.createSQL(t.to.Node, t.name, draft)); err != nil {
		return err
	}
	for len(partitions) > 0 && err == nil {
		var step []string
		for rows := uint64(0); rows < rowsPerStep && len(partitions) > 0; partitions = partitions[1:] {
			step, rows = append(step, partitions[0]), rows+t.want.rows[partitions[0]]
		}
		if err = t.giveWay(ctx); err == nil {
			err = relay(ctx, t.from, t.to, t.name, t.rows("_partition_id IN ("+sqltext.Strings(step)+")"), draft)
		}
	}
	if err == nil {
		err = place(draft)
	}
	return errors.Join(err, discard.Tables(ctx, t.to.DB, draft))
}

// giveWay pauses only the first filling of a copy. Once that is listed, a write may be waiting for the transfer.
func (t transfer) giveWay(ctx context.Context) error {
	if !t.exact {
		return nil
	}
	return headroom.Wait(ctx, t.from.Address, t.to.Address)
}

// relay copies rows by way of this process, as the servers may be unable to reach each other.
func relay(ctx context.Context, from, to Copy, name, rows, into string) error {
	columns, err := from.StoredColumns(ctx, name)
	if err != nil {
		return err
	}
	return from.ReadRaw(ctx, columns.Names, rows, func(_ uint64, data []byte) error { return to.InsertRaw(ctx, into, columns.Typed, data) })
}

// sendRevisions gives a copy the rows of a stream's table from a revision on.
func sendRevisions(ctx context.Context, from, to Copy, name string, revision uint64) error {
	if from.Replicated && to.Replicated {
		var paths [2]string
		for i, c := range []Copy{from, to} {
			if err := c.Row(ctx, "SELECT any(zookeeper_path) FROM system.replicas WHERE database = currentDatabase() AND table = "+sqltext.String(name), &paths[i]); err != nil {
				return err
			}
		}
		if paths[0] != "" && paths[0] == paths[1] {
			return to.SyncReplica(ctx, name, clickhouse.NewPartsFrom(from.Node), 3*patience)
		}
	}
	// No older row can replace one of these, so the granules that the index passes over need not be read.
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"use_skip_indexes_if_final": 1, "use_skip_indexes_if_final_exact_mode": 0})
	return relay(ctx, from, to, name, fmt.Sprintf("%s FINAL WHERE %s >= %d", name, RevisionColumn, revision), name)
}
