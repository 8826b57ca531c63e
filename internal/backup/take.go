package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/copies"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
)

// Source is a running installation.
type Source struct {
	Store *meta.Store
	DB    *clickhouse.DB
	// PauseStreams holds up the writes to streams until resume is called.
	PauseStreams func() (resume func())
	Version      string

	busy sync.Mutex
}

// Take writes a backup of one moment, while builds, updates and requests go on.
//
// The metadata is one transaction's view. Most tables that it names never change or
// only grow, so it is enough that no sweep drops them. Those of streams are cloned at that moment.
func (s *Source) Take(ctx context.Context, out io.Writer) (err error) {
	if !s.busy.TryLock() {
		return fault.Conflict("another backup is being taken; wait for it to end")
	}
	defer s.busy.Unlock()
	defer s.Store.Pin()()
	header := &Header{Version: s.Version, Instance: s.Store.Instance(), Database: s.DB.Database()}
	if header.Schema, _, err = s.Store.Schema(ctx); err != nil {
		return err
	}
	lead, err := copies.Of(s.DB).Lead(ctx)
	if err != nil {
		return err
	}
	dropClones := func(ctx context.Context) error { return dropAll(ctx, lead.DB, header.Instance, clonePrefix) }
	err = s.Store.Write(ctx, func(tx *gorm.DB) error { return audit.Record(tx, auth.From(ctx), "backup.take", header.Instance, "") })
	if err = errors.Join(err, dropClones(ctx)); err != nil { // those of a process that was killed
		return err
	}
	defer func() { err = errors.Join(err, dropClones(context.WithoutCancel(ctx))) }()

	var (
		w     *writer
		parts []part
	)
	resume := sync.OnceFunc(s.PauseStreams())
	defer resume()
	err = s.Store.Read(ctx, func(tx *gorm.DB) error {
		header.Taken = time.Now().UTC().Truncate(time.Second)
		moment, err := meta.MomentOf(tx)
		if err != nil {
			return err
		}
		// Another copy would have writes that this one lacks.
		if now, err := copies.Of(s.DB).InStep(tx, lead); err != nil || !now {
			return cmp.Or(err, fault.Unavailable("the ClickHouse server at %s was lost as the backup began; try again", lead.Address))
		}
		if parts, err = s.plan(ctx, lead.DB, moment); err != nil {
			return err
		}
		resume()
		if w, err = newWriter(out); err != nil {
			return err
		}
		if err := w.Encode(entry{Header: header}); err != nil {
			return err
		}
		return moment.Dump(func(rows *meta.Rows) error { return w.Encode(entry{Rows: rows}) })
	})
	if err != nil {
		return err
	}
	for _, p := range parts {
		if err := copyTable(ctx, lead.DB, w, p); err != nil {
			return fmt.Errorf("copy table %s: %w", p.Name, err)
		}
	}
	return w.finish()
}

func copyTable(ctx context.Context, db *clickhouse.DB, w *writer, p part) (err error) {
	if p.from == "" {
		return w.Encode(entry{Table: &p.table})
	}
	if p.Generation != nil {
		if ctx, db, err = db.Anywhere().Holding(p.need).Pick(ctx); err != nil {
			return err
		}
	}
	columns, err := db.StoredColumns(ctx, p.stored)
	if err != nil {
		return err
	}
	p.Columns = columns.Typed
	if err := w.Encode(entry{Table: &p.table}); err != nil {
		return err
	}
	var total uint64
	err = db.ReadRaw(ctx, columns.Names, p.from, func(rows uint64, data []byte) error {
		total += rows
		return w.Encode(entry{Chunk: &chunk{Rows: rows, Data: data}})
	})
	if err == nil && total < p.least {
		return fmt.Errorf("it has %d of its %d rows; `assort doctor` may say why", total, p.least)
	}
	return err
}
