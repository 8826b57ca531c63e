package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/vector"
)

// chunkBytes makes a restored part large, as day tables are never merged.
const chunkBytes = 32 << 20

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
	err = s.Store.Write(ctx, func(tx *gorm.DB) error { return audit.Record(tx, auth.From(ctx), "backup.take", header.Instance, "") })
	if err = errors.Join(err, s.dropClones(ctx)); err != nil { // those of a process that was killed
		return err
	}
	defer func() { err = errors.Join(err, s.dropClones(context.WithoutCancel(ctx))) }()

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
		if parts, err = s.plan(ctx, moment); err != nil {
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
		if err := s.copyTable(ctx, w, p); err != nil {
			return fmt.Errorf("copy table %s: %w", p.Name, err)
		}
	}
	return w.finish()
}

func (s *Source) copyTable(ctx context.Context, w *writer, p part) error {
	if p.from == "" {
		return w.Encode(entry{Table: &p.table})
	}
	var (
		name, kind   string
		names, typed []string
	)
	err := s.DB.Each(ctx, "SELECT concat('`', name, '`'), type FROM system.columns WHERE database = currentDatabase() AND table = '"+p.stored+
		"' AND default_kind IN ('', 'DEFAULT') ORDER BY position", func() error {
		names, typed = append(names, name), append(typed, name+" "+kind)
		return nil
	}, &name, &kind)
	if err != nil {
		return err
	}
	p.Columns = strings.Join(typed, ", ")
	if err := w.Encode(entry{Table: &p.table}); err != nil {
		return err
	}
	var (
		next  chunk
		total uint64
	)
	flush := func() error {
		err := w.Encode(entry{Chunk: &next})
		total, next = total+next.Rows, chunk{Data: next.Data[:0]}
		return err
	}
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"max_threads": 1, "max_block_size": 8192})
	query := fmt.Sprintf("SELECT formatRow('RowBinary', %s) FROM %s", strings.Join(names, ", "), p.from)
	err = s.DB.Read(ctx, query, func(block []vector.Vector) error {
		if next.Rows, next.Data = next.Rows+uint64(len(block[0].TextEnds)), append(next.Data, block[0].Bytes...); len(next.Data) < chunkBytes {
			return nil
		}
		return flush()
	})
	if err == nil && next.Rows > 0 {
		err = flush()
	}
	if err == nil && total < p.least {
		return fmt.Errorf("it has %d of its %d rows; `assort doctor` may say why", total, p.least)
	}
	return err
}
