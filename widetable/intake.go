package widetable

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/locate"
)

const (
	// recheckDays is how far back a path with {day} is looked at for exports that were written again.
	recheckDays = 35
	// catchUpDays is how far back it is looked at for exports that no published build read.
	catchUpDays = 366
)

// intake says what becomes of each of a source's files in one build.
type intake struct {
	listed  []locate.File // the oldest export first
	current []locate.File // those that the path names on the build's day
	files   []*intakeFile // the listed ones, in their order, and then those that only history has
	gone    []generation.EventFile
	nextID  uint32
}

type intakeFile struct {
	generation.EventFile
	read    bool // in this build
	changed bool // since the last one, or it is new
}

// takeIn lists the source's files and compares them with what was loaded
// before. With reload, all that are still there are read again.
func (b *build) takeIn(ctx context.Context, source Source, before *generation.EventLoad, reload bool) (*intake, error) {
	in := &intake{nextID: before.NextFile}
	known := map[string]generation.EventFile{}
	for _, file := range before.Files {
		known[file.Name] = file
	}
	found, seen := map[tags.Date]bool{}, map[string]*intakeFile{}
	for _, export := range b.exportsToList(source, before, reload) {
		listed, err := b.listExport(ctx, source, export)
		if err != nil {
			return nil, err
		}
		if export == b.Day {
			in.current = listed
		}
		if !source.accumulates() {
			export = 0
		}
		found[export] = len(listed) > 0
		for _, entry := range listed {
			if file := seen[entry.Name]; file != nil { // as when the path names a month
				file.Export = export
				continue
			}
			seen[entry.Name] = in.add(entry, export, known[entry.Name])
		}
	}
	for _, file := range in.files {
		file.read = file.changed || reload && (source.History == historyAdd || !restatedAway(file.EventFile, before.Restated))
	}
	for _, file := range before.Files {
		switch now := seen[file.Name]; {
		case now != nil && !now.read:
		case now != nil || !source.accumulates() || file.Export == 0 || found[file.Export]:
			in.gone = append(in.gone, file)
		case file.Kept > 0 || file.Export >= b.Day-recheckDays:
			in.files = append(in.files, &intakeFile{EventFile: file})
		}
	}
	return in, nil
}

func (in *intake) add(entry locate.File, export tags.Date, known generation.EventFile) *intakeFile {
	fingerprint := locate.Fingerprint([]locate.File{entry})
	file := &intakeFile{EventFile: known, changed: known.Fingerprint != fingerprint}
	if known.Name == "" {
		file.ID, in.nextID = in.nextID, in.nextID+1
	}
	file.Name, file.Fingerprint, file.Export = entry.Name, fingerprint, export
	in.listed, in.files = append(in.listed, entry), append(in.files, file)
	return file
}

// restatedAway reports whether later exports have left nothing of a file.
func restatedAway(file generation.EventFile, restated []generation.Restatement) bool {
	return file.Loaded > 0 && file.Kept == 0 && slices.ContainsFunc(restated, func(r generation.Restatement) bool { return r.Export > file.Export })
}

// exportsToList returns, in order, the days to expand the path for. History
// starts with the first export that a build was asked for.
func (b *build) exportsToList(source Source, before *generation.EventLoad, reload bool) []tags.Date {
	days := []tags.Date{b.Day}
	if !source.accumulates() {
		return days
	}
	first, last := b.Day, tags.Date(0)
	for _, file := range before.Files {
		if file.Export != 0 {
			first, last = min(first, file.Export), max(last, file.Export)
			if reload {
				days = append(days, file.Export)
			}
		}
	}
	for day := max(first, min(last+1, b.Day-recheckDays), b.Day-catchUpDays); day < b.Day; day++ {
		days = append(days, day)
	}
	return slices.Compact(slices.Sorted(slices.Values(days)))
}

// listExport lists what the path names on a day. Only the build's own day must
// have files, and another's count once they are ready.
func (b *build) listExport(ctx context.Context, source Source, export tags.Date) ([]locate.File, error) {
	pattern, err := locate.Expand(source.Path, export)
	if err != nil {
		return nil, err
	}
	if export != b.Day && source.Ready != "" {
		if ready, err := b.finder.Ready(ctx, pattern, source.Ready); err != nil || !ready {
			return nil, err
		}
	}
	listed, err := b.finder.List(ctx, pattern)
	if export != b.Day && errors.Is(err, locate.ErrNoFiles) {
		return nil, nil
	}
	return listed, err
}

// ids returns the IDs of the files that pass a test.
func (in *intake) ids(test func(*intakeFile) bool) (ids []uint32) {
	for _, file := range in.files {
		if test(file) {
			ids = append(ids, file.ID)
		}
	}
	return ids
}

// carried counts the files whose stored rows stay.
func (in *intake) carried() int {
	return len(in.ids(func(file *intakeFile) bool { return !file.read && file.Kept > 0 }))
}

// readingSettings hashes all that decides which rows and values a source's files
// give. Described says which columns come from lookups, and may be nil.
func (b *build) readingSettings(ctx context.Context, source Source, described *generation.Events) (string, error) {
	in := source.Input
	facts := []any{in.Key, in.Where, in.Drop, in.Encoding, in.Delimiter, in.Sheet, source.Time, source.History, b.Zone.String()}
	facts = append(facts, in.Rename)
	columns := map[string][5]string{}
	for name, c := range in.Columns {
		if reading := [5]string{string(c.Type), c.Separator + c.DroppedUnit(), c.Format, string(c.Default), c.Formula}; reading != [5]string{} {
			columns[name] = reading
		}
	}
	var hidden []string
	for _, name := range source.usedColumns() {
		if newDropList(in, nil).covers(name) {
			hidden = append(hidden, tags.Key(name))
		}
	}
	facts = append(facts, columns, slices.Compact(slices.Sorted(slices.Values(hidden))))
	if usesToday(in.Where) {
		facts = append(facts, b.Day)
	}
	// What was worked out from a lookup as the rows were loaded is as old as that lookup.
	baked := described != nil && slices.ContainsFunc(append(in.usedColumns(), source.Time), func(name string) bool {
		column := described.Columns.Lookup(name)
		return column == nil && name != "" || column != nil && described.LookupOf(column) != nil
	})
	for _, lookup := range source.Lookup {
		if facts = append(facts, lookup.Key); baked {
			listed, err := b.list(ctx, lookup)
			if err != nil {
				return "", err
			}
			facts = append(facts, b.lookupVersion(lookup, listed))
		}
	}
	return hashOf(facts...), nil
}

// hashOf returns a short text that differs when plain values do.
func hashOf(facts ...any) string {
	text, _ := json.Marshal(facts) // they are all plain data
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}
