package widetable

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/locate"
	"github.com/assort-dev/assort/widetable/records"
)

// sourceFile is a file that is ready to be read.
type sourceFile struct {
	locate.File
	index    int // among the input's files
	path     string
	format   records.Format
	columnar *columnarFile // nil for text
}

// read makes an input's files into a typed table with a key.
func (b *build) read(ctx context.Context, name string, input Input, w wishes) (*table, error) {
	pattern, err := locate.Expand(input.Path, b.Day)
	if err != nil {
		return nil, err
	}
	listed, err := b.finder.List(ctx, pattern)
	if err != nil {
		return nil, err
	}
	files, err := b.fetchFiles(ctx, listed)
	if err == nil {
		err = b.openColumnar(ctx, files)
	}
	if err != nil {
		return nil, err
	}
	t := &table{name: name, files: listed}
	done, err := b.readColumnar(ctx, t, files, w)
	if err == nil && !done {
		err = b.stageText(ctx, t, &rowSource{db: b.db, files: files, input: input, dropped: w.dropped}, w)
	}
	if err != nil {
		return nil, err
	}
	if err := b.applyColumnSettings(t, input); err != nil {
		return nil, err
	}
	return t, t.useKey(input.Key)
}

// fetchFiles brings the files here and finds their formats, leaving out the empty ones.
func (b *build) fetchFiles(ctx context.Context, listed []locate.File) ([]*sourceFile, error) {
	var files []*sourceFile
	for i, entry := range listed {
		file := &sourceFile{File: entry, index: i}
		var err error
		if file.path, err = b.finder.Fetch(ctx, entry); err != nil {
			return nil, err
		}
		if file.format, err = records.Detect(file.path); errors.Is(err, records.ErrEmpty) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		files = append(files, file)
	}
	return files, nil
}

// applyColumnSettings gives the rows the defaults and formulas under `columns`.
func (b *build) applyColumnSettings(t *table, input Input) error {
	names := slices.Sorted(maps.Keys(input.Columns))
	for _, name := range names {
		config, c := input.Columns[name], t.lookup(name)
		if c == nil || config.Default == "" {
			continue
		}
		value, err := c.admit(config.Default, config.Separator, b.Zone)
		if err != nil {
			return fmt.Errorf("column %s: %w", name, err)
		}
		c.set(c.Type, c.Scale, fmt.Sprintf("if(%s, %s, %s)", c.MissingSQL(), c.literal(value), c.sql()))
	}
	inputs := t.catalogue()
	for _, name := range names {
		if text := input.Columns[name].Formula; text != "" && !t.rowless {
			if t.lookup(name) != nil {
				return fault.Invalid("column %s has a formula, but the file has a column of that name too; rename it, or list the file's under `drop`", name)
			}
			expr, err := formulaSQL(text, inputs)
			if err != nil {
				return fmt.Errorf("column %s: %w", name, err)
			}
			t.columns = append(t.columns, newColumn(name, tags.Float, 0, expr))
		}
	}
	return nil
}

// Waiting returns the sources whose ready marker is not there yet.
func Waiting(ctx context.Context, config Config, base string, day tags.Date) ([]string, error) {
	finder := locate.Finder{Base: base, S3: config.S3}
	var waiting []string
	for _, source := range config.allSources() {
		for _, input := range append([]Input{source.Input}, source.Lookup...) {
			if input.Ready == "" {
				continue
			}
			pattern, err := locate.Expand(input.Path, day)
			ready := false
			if err == nil {
				ready, err = finder.Ready(ctx, pattern, input.Ready)
			}
			if err != nil {
				return nil, fmt.Errorf("source %s: %w", source.Name, err)
			}
			if !ready {
				waiting = append(waiting, source.Name)
				break
			}
		}
	}
	return waiting, nil
}
