package widetable

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
)

// readColumnar makes t a view of Parquet or ORC files, so that their values
// never pass through Go or a staging table. It reports false, with t
// unchanged, for what only reading them as text can do: files that differ in
// format or types, and conversions that a value may fail.
func (b *build) readColumnar(ctx context.Context, t *table, files []*sourceFile, w wishes) (bool, error) {
	fields, alike := commonFields(files, w.drop)
	if !alike {
		return false, nil
	}
	var columns, unproven []*column
	readings := map[string]cells.Reading{}
	for _, f := range fields {
		c, key := f.column(b.Zone), tags.Key(f.name)
		declared := w.declared[key]
		reading := cells.Reading{Type: w.target(key, c.Type), Separator: cmp.Or(declared.Separator, w.published[key].Separator)}
		formatted := declared.Layout != "" && (c.Type == tags.String || c.Type == tags.Int)
		if formatted || !c.convert(reading.Type, reading.Separator, b.Zone) {
			return false, nil
		}
		if f.mayBeUntyped() && c.Type == tags.Int && declared.Type == "" && w.published[key].Type == "" {
			unproven = append(unproven, c)
		}
		columns, readings[c.Name] = append(columns, c), reading
	}
	t.columns = columns
	t.position = fmt.Sprintf("bitShiftLeft(%s, %d) + toUInt64(%s) + 1", fileIndexSQL, lineBits, rowNumberSQL)
	t.reason, t.text = "''", rowTextSQL(fields)
	if err := b.viewColumnar(ctx, t, files, fields, b.routeKey(t, w)); err != nil {
		return false, err
	}
	if err := b.markUntyped(ctx, t, unproven); err != nil {
		return false, err
	}
	for _, c := range columns {
		if !c.untyped {
			b.remember(t.name, c.Name, readings[c.Name])
		}
	}
	return true, b.addFolderColumns(t, w)
}

// markUntyped marks those of the columns that have no value. The first rows clear most of them.
func (b *build) markUntyped(ctx context.Context, t *table, columns []*column) error {
	for _, limit := range []string{" LIMIT 1000", ""} {
		if len(columns) == 0 {
			return nil
		}
		var values []string
		counts := sqltext.Join(columns, func(c *column) string { return "count(" + b.alias(&values, c.sql()) + ")" })
		var counted []uint64
		if err := b.db.Row(ctx, fmt.Sprintf("SELECT [%s] FROM (%s%s)", counts, t.query(strings.Join(values, ", ")), limit), &counted); err != nil {
			return t.readError(err)
		}
		var blank []*column
		for i, c := range columns {
			if c.untyped = counted[i] == 0; c.untyped {
				blank = append(blank, c)
			}
		}
		columns = blank
	}
	return nil
}

// commonFields returns the fields of all files, and whether one reader can read them all.
func commonFields(files []*sourceFile, drop dropList) (fields []field, alike bool) {
	seenFields := map[string]field{}
	for _, file := range files {
		if file.columnar == nil || file.format != files[0].format {
			return nil, false
		}
		for _, f := range file.columnar.fields {
			key := tags.Key(f.name)
			if known, seen := seenFields[key]; drop.skips(f.name) || seen && known == f {
				continue
			} else if seen {
				return nil, false
			}
			seenFields[key], fields = f, append(fields, f)
		}
	}
	return fields, len(fields) > 0
}

// checkFieldNames refuses names that would be taken for something else.
func checkFieldNames(fields []field) error {
	seen := map[string]string{}
	for _, f := range fields {
		key := tags.Key(f.name)
		if strings.HasPrefix(f.name, aliasPrefix) || slices.Contains([]string{"", "_file", "_row_number"}, key) {
			return fault.Invalid("a column may not be called %q", f.name)
		}
		if other, repeated := seen[key]; repeated {
			return fault.Invalid("columns %q and %q have the same name, since letter case does not count", other, f.name)
		}
		seen[key] = f.name
	}
	return nil
}

// rowTextSQL shows a row as a JSON object.
func rowTextSQL(fields []field) string {
	values := sqltext.Join(fields, func(f field) string {
		switch stored := f.value; f.kind {
		case tags.Day:
			return "ifNull(toString(toDate32('1970-01-01') + " + stored + "), '')"
		case tags.List:
			return "toJSONString(" + stored + ")"
		}
		return f.rawText()
	})
	names := sqltext.Join(fields, func(f field) string { return sqltext.String(f.name) })
	return fmt.Sprintf("toJSONString(mapFromArrays([%s], [%s]))", names, values)
}

// addFolderColumns adds a column for each name=value folder that is not in the files themselves.
func (b *build) addFolderColumns(t *table, w wishes) error {
	var names []string
	texts := map[string][]string{}
	for i, file := range t.files {
		for _, partition := range file.Partitions {
			key := tags.Key(partition.Name)
			if texts[key] == nil {
				names, texts[key] = append(names, partition.Name), make([]string, len(t.files))
			}
			texts[key][i] = partition.Value
		}
	}
	for _, name := range names {
		key := tags.Key(name)
		if w.drop.skips(name) || t.lookup(name) != nil {
			continue
		}
		hints := cells.Hints{Declared: w.declared[key], Published: w.published[key]}
		decision, values, err := readValues(texts[key], hints, b.Zone)
		if corrected := w.correction(key, decision.Type); corrected != "" {
			hints.Declared.Type = corrected
			decision, values, err = readValues(texts[key], hints, b.Zone)
		}
		if err != nil {
			return fault.Invalid("folders named %s=: %w", name, err)
		}
		c := newColumn(name, decision.Type, decision.Scale, "")
		c.set(c.Type, c.Scale, fmt.Sprintf("[%s][%s + 1]", sqltext.Join(values, c.literal), fileIndexSQL))
		c.folder = true
		t.columns = append(t.columns, c)
		b.remember(t.name, name, decision.Reading)
	}
	return nil
}
