package widetable

import (
	"context"
	"errors"
	"fmt"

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
	listed, err := b.list(ctx, input)
	if err != nil {
		return nil, err
	}
	return b.readFiles(ctx, name, input, w, listed, func(int) bool { return true })
}

func (b *build) list(ctx context.Context, input Input) ([]locate.File, error) {
	pattern, err := locate.Expand(input.Path, b.Day)
	if err != nil {
		return nil, err
	}
	return b.finder.List(ctx, pattern)
}

// readFiles reads the wanted ones among an input's files.
func (b *build) readFiles(ctx context.Context, name string, input Input, w wishes, listed []locate.File, wanted func(index int) bool) (*table, error) {
	files, err := b.fetchFiles(ctx, listed, wanted)
	if err == nil {
		err = b.openColumnar(ctx, files)
	}
	if err != nil {
		return nil, err
	}
	t := &table{name: name, files: listed, drop: w.drop}
	done := false
	if !w.shape.needsText() {
		done, err = b.readColumnar(ctx, t, files, w)
	}
	if err == nil && !done {
		err = b.stageText(ctx, t, &rowSource{db: b.db, files: files, input: input, drop: w.drop, shaper: shaper{shape: w.shape}}, w)
	}
	if err == nil {
		err = w.shape.check(t)
	}
	if err != nil {
		return nil, err
	}
	for _, c := range t.columns {
		c.hidden = w.drop.covers(c.Name) && tags.Key(c.Name) != tags.Key(input.Key)
	}
	if err := b.fillDefaults(input, t.columns...); err != nil {
		return nil, err
	}
	return t, t.useKey(input.Key)
}

// fetchFiles brings the files here and finds their formats, leaving out the empty ones.
func (b *build) fetchFiles(ctx context.Context, listed []locate.File, wanted func(index int) bool) ([]*sourceFile, error) {
	var files []*sourceFile
	for i, entry := range listed {
		if !wanted(i) {
			continue
		}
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
