package widetable

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/locate"
)

// LookupJob asks for a lookup outside a build, as a stream does.
type LookupJob struct {
	Input  Input
	Texts  []string // the columns that identify something, so that 007 is not 7
	Prefix string   // of the table's name, which ends in a hash of its rows
	Finder locate.Finder
	Day    tags.Date
	Zone   *time.Location
}

// Lookup is a dictionary that a LookupJob made.
type Lookup struct {
	Table string // that the dictionary reads

	dictionary *dictionary
	files      string // what they and the settings were
}

func (job LookupJob) start(ctx context.Context) (b *build, files string, err error) {
	b = &build{
		Job:    Job{Names: generation.Names{Instance: "lookup" + strings.ToLower(rand.Text())}, Day: job.Day, Zone: job.Zone},
		finder: job.Finder, readings: map[string]map[string]generation.Reading{},
	}
	listed, err := b.list(ctx, job.Input)
	return b, b.lookupVersion(job.Input, listed), err
}

// Changed reports whether the files are other than those of a lookup, which may be nil.
func (job LookupJob) Changed(ctx context.Context, known *Lookup) (bool, error) {
	_, files, err := job.start(ctx)
	return known == nil || known.files != files, err
}

// Load reads the lookup as a build would. A faulty row fails it, since nobody
// is there to review rejects and the file may be half written.
func (job LookupJob) Load(ctx context.Context, db *clickhouse.DB) (loaded *Lookup, err error) {
	b, files, err := job.start(ctx)
	if err != nil {
		return nil, err
	}
	b.db, loaded = db, &Lookup{files: files}
	if b.Scratch, err = os.MkdirTemp("", "assort-lookup"); err != nil {
		return nil, err
	}
	b.finder.Scratch = b.Scratch
	defer func() { err = errors.Join(err, os.RemoveAll(b.Scratch), b.dropStaging(context.WithoutCancel(ctx))) }()
	ctx = withReadSettings(ctx)
	rows, err := b.readWhole(ctx, job)
	if err != nil {
		return nil, err
	}
	draft := b.stagingName("draft")
	if loaded.dictionary, err = b.storeLookup(ctx, draft, rows, job.Input); err != nil {
		return nil, err
	}
	const tableExists = 57 // an earlier run, or another server, has read the same rows
	loaded.Table = job.Prefix + loaded.dictionary.version
	if err := db.Exec(ctx, "RENAME TABLE "+draft+" TO "+loaded.Table); err != nil && clickhouse.Code(err) != tableExists {
		return nil, err
	}
	return loaded, loaded.dictionary.create(ctx, db, loaded.Table)
}

func (b *build) readWhole(ctx context.Context, job LookupJob) (*table, error) {
	if err := b.createRejects(ctx); err != nil {
		return nil, err
	}
	source := Source{Input: Input{Columns: map[string]TagConfig{}}}
	for _, name := range job.Texts {
		source.Columns[name] = TagConfig{Type: tags.String}
	}
	rows, _, err := b.readLookup(ctx, &table{}, source, job.Input)
	if err != nil {
		return nil, err
	}
	key := rows.lookup(job.Input.Key)
	err = Rejects(ctx, b.db, b.Names, "", func(r Reject) error {
		if r.Reason == keyMissing(key) || strings.HasSuffix(r.Reason, lastWins) {
			return nil
		}
		return fault.Invalid("%s, line %d: %s", r.File, r.Line, r.Reason)
	})
	rows.columns = slices.DeleteFunc(rows.columns, func(c *column) bool { return c == key || c.hidden || c.untyped })
	if err == nil && len(rows.columns) == 0 {
		return nil, fault.Invalid("it has no column with values, besides its key")
	}
	return rows, err
}

func (b *build) dropStaging(ctx context.Context) error {
	var tables []string
	err := b.db.Row(ctx, fmt.Sprintf("SELECT groupArray(name) FROM system.tables WHERE database = currentDatabase() AND startsWith(name, %s)",
		sqltext.String(b.Names.Table(""))), &tables)
	for _, table := range tables {
		err = errors.Join(err, b.db.Exec(ctx, "DROP TABLE IF EXISTS "+table))
	}
	return err
}

// Columns returns the lookup's columns, as they read from a row in which an expression gives its key.
func (l *Lookup) Columns(db *clickhouse.DB, key string) []*tags.Tag {
	columns := make([]*tags.Tag, len(l.dictionary.columns))
	for i, c := range l.dictionary.columns {
		columns[i] = &newColumn(c.Name, c.Type, c.Scale, l.dictionary.getSQL(db, c.sql(), key)).Tag
	}
	return columns
}
