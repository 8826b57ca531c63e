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

// Config returns the text of an assort.yaml, to be saved in configDir, that
// reads the files. It calls connect only for Parquet and ORC.
func Config(ctx context.Context, files []string, configDir string, connect func() (*clickhouse.DB, error)) (string, error) {
	if len(files) == 0 {
		return "", fault.Invalid("name at least the file that lists the products")
	}
	var tables []*table
	for _, file := range files {
		t, err := look(ctx, file, configDir, connect)
		if err != nil {
			return "", err
		}
		if twin := slices.IndexFunc(tables, t.hasColumnsOf); twin >= 0 {
			return "", fault.Invalid("%s and %s have the same columns; if they are parts of one export, name their folder or a quoted glob instead, and if not, leave one out",
				tables[twin].given, file)
		}
		tables = append(tables, t)
	}
	p, err := arrange(tables)
	if err != nil {
		return "", err
	}
	return p.render(), nil
}

// Questions returns what a draft leaves for the user to settle before a build.
func Questions(draft string) []string {
	var questions []string
	for line := range strings.Lines(draft) {
		if question, ok := strings.CutPrefix(strings.TrimSpace(line), "# "+questionMark); ok {
			questions = append(questions, question)
		}
	}
	return questions
}

func look(ctx context.Context, file, configDir string, connect func() (*clickhouse.DB, error)) (*table, error) {
	rows := fewestRows
	sample, err := widetable.Sample(ctx, widetable.Input{Path: file}, rows, connect)
	if err == nil && len(sample) > 0 && len(sample[0].Cells) >= rows {
		rows = max(fewestRows, min(mostRows, sampleCells/len(sample)))
		sample, err = widetable.Sample(ctx, widetable.Input{Path: file}, rows, connect)
	}
	if err != nil {
		return nil, fmt.Errorf("look at %s: %w", file, err)
	}
	path, err := relative(file, configDir)
	if err != nil {
		return nil, fmt.Errorf("find the way from %s to %s: %w", configDir, file, err)
	}
	return newTable(file, path, sample), nil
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
