package widetable

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
	"github.com/assort-dev/assort/widetable/locate"
	"github.com/assort-dev/assort/widetable/records"
)

// SampleColumn is the start of one column of a file.
type SampleColumn struct {
	Name    string
	Type    tags.Type
	Cells   []string
	Problem error // why its type cannot be told without a setting
}

var errEnough = errors.New("enough rows")

// Sample reads up to so many rows of an input, as a build would.
// It calls connect only for Parquet and ORC.
func Sample(ctx context.Context, input Input, rows int, connect func() (*clickhouse.DB, error)) (columns []SampleColumn, err error) {
	scratch, err := os.MkdirTemp("", "assort-sample")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	names := generation.Names{Instance: "sample" + strings.ToLower(rand.Text())}
	b := &build{Job: Job{Scratch: scratch, Names: names, Zone: time.UTC}, finder: locate.Finder{Base: ".", Scratch: scratch}}
	listed, err := b.finder.List(ctx, input.Path)
	if err != nil {
		return nil, err
	}
	files, err := b.fetchFiles(ctx, listed, func(int) bool { return true })
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if b.db == nil && (file.format == records.Parquet || file.format == records.ORC) {
			if b.db, err = connect(); err != nil {
				return nil, err
			}
			defer func() { err = errors.Join(err, b.dropUploads(ctx, files)) }()
		}
	}
	ctx = withReadSettings(ctx)
	if err := b.openColumnar(ctx, files); err != nil {
		return nil, err
	}
	return sampleRows(ctx, &rowSource{db: b.db, files: files, input: input}, rows)
}

func sampleRows(ctx context.Context, source *rowSource, limit int) ([]SampleColumn, error) {
	var sampled [][]string
	var malformed error
	censuses, _, err := takeCensus(ctx, source, func(row *textRow) error {
		if row.Problem == "" {
			sampled = append(sampled, append([]string(nil), row.Cells...))
		} else if malformed == nil {
			malformed = fault.Invalid("%s: no row can be read; line %d: %s", row.file.Name, row.Line, row.Problem)
		}
		if len(sampled) >= limit {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	if len(sampled) == 0 && malformed != nil {
		return nil, malformed
	}
	columns := make([]SampleColumn, len(source.columns))
	for i, found := range source.columns {
		decision, problem := wishes{}.decide(found, censuses[i], cells.Hints{Delimiter: source.delimiter, Others: censuses})
		columns[i] = SampleColumn{Name: found.name, Type: decision.Type, Cells: make([]string, len(sampled)), Problem: problem}
		for j, row := range sampled {
			if i < len(row) {
				columns[i].Cells[j] = row[i]
			}
		}
	}
	return columns, nil
}

func (b *build) dropUploads(ctx context.Context, files []*sourceFile) (err error) {
	for _, file := range files {
		if file.columnar != nil && file.columnar.upload != "" {
			err = errors.Join(err, b.db.Exec(context.WithoutCancel(ctx), "DROP TABLE IF EXISTS "+file.columnar.upload))
		}
	}
	return err
}
