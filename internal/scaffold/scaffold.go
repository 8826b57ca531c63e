// Package scaffold drafts an assort.yaml from a look at the user's files.
//
// It decides each file's part from the names and first rows of its columns, and
// says in comments what it decided. What the rows leave open it asks. Reading
// and typing the files is the job of package widetable.
package scaffold

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/widetable"
)

// A sample is as many rows as fit in a budget of cells, so wide files stay cheap.
const sampleCells, fewestRows, mostRows = 3_000_000, 1000, 200_000

// Draft is an assort.yaml, and what its reader should know.
type Draft struct {
	Text      string
	Questions []string // to settle before a build
	Notes     []string // on rows and sheets that it leaves out
	// Streams are what to send the inputs to, if none lists products.
	Streams []Stream
}

// Stream is one that a draft declares, with the file that it is for.
type Stream struct {
	Name  string
	Input widetable.Input
}

// Config drafts an assort.yaml, to be saved in configDir, that reads the inputs.
// Each has a path, and may say how it is read. It calls connect only for Parquet and ORC.
func Config(ctx context.Context, inputs []widetable.Input, configDir string, connect func() (*clickhouse.DB, error)) (Draft, error) {
	if len(inputs) == 0 {
		return Draft{}, fault.Invalid("name at least the file that lists the products")
	}
	var (
		tables []*table
		notes  []string
	)
	for _, input := range inputs {
		found, passed, err := lookAtSheets(input, func(input widetable.Input) (*table, error) { return look(ctx, input, configDir, connect) })
		if err != nil {
			return Draft{}, err
		}
		notes = append(notes, passed...)
		for _, t := range found {
			switch twin := slices.IndexFunc(tables, t.hasColumnsOf); {
			case twin < 0:
				tables = append(tables, t)
			case t.optional:
				notes = append(notes, fmt.Sprintf("left out: %s has the same columns as %s", t.given, tables[twin].given))
			default:
				return Draft{}, fault.Invalid("%s and %s have the same columns; if they are parts of one export, name their folder or a quoted glob instead, and if not, leave one out",
					tables[twin].given, t.given)
			}
		}
	}
	var (
		d      draft
		result Draft
	)
	if p, err := arrange(tables); err == nil {
		p.notes = append(notes, p.notes...)
		d.plan(p)
	} else if streams := asStreams(tables); streams != nil {
		d.streams(streams)
		for _, s := range streams {
			result.Streams = append(result.Streams, Stream{s.name, s.input})
		}
	} else {
		return Draft{}, err
	}
	result.Text, result.Questions, result.Notes = d.String(), d.marked(questionMark), d.marked(noteMark)
	return result, nil
}

func look(ctx context.Context, input widetable.Input, configDir string, connect func() (*clickhouse.DB, error)) (*table, error) {
	rows := fewestRows
	sample, err := widetable.Sample(ctx, input, rows, connect)
	if err == nil && len(sample) > 0 && len(sample[0].Cells) >= rows {
		rows = max(fewestRows, min(mostRows, sampleCells/len(sample)))
		sample, err = widetable.Sample(ctx, input, rows, connect)
	}
	if err != nil {
		return nil, err
	}
	if len(sample) == 0 {
		return nil, fault.Invalid("%s is empty", describe(input))
	}
	path, err := relative(input.Path, configDir)
	if err != nil {
		return nil, fmt.Errorf("find the way from %s to %s: %w", configDir, input.Path, err)
	}
	return newTable(input, path, sample), nil
}

// relative follows links in the folders, since ".." leaves a folder by its real parent.
func relative(file, dir string) (string, error) {
	if strings.Contains(file, "://") {
		return file, nil
	}
	from, err := realPath(dir)
	if err != nil {
		return "", err
	}
	folder, err := realPath(filepath.Dir(filepath.Clean(file)))
	if err != nil {
		return "", err
	}
	path, err := filepath.Rel(from, filepath.Join(folder, filepath.Base(file)))
	return filepath.ToSlash(path), err
}

// realPath leaves a folder that is a glob, or is still to be made, as it is.
func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if resolved, absent := filepath.EvalSymlinks(dir); absent == nil {
		dir = resolved
	}
	return dir, err
}
