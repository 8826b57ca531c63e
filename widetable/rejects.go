package widetable

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/widetable/locate"
)

// Reject is a row that a build could not use.
type Reject struct {
	Source string // for a lookup, its source's name, a slash and its path
	File   string
	Line   uint64 // in a Parquet or ORC file, the row's number from 1
	Reason string
	Row    string
}

func (b *build) createRejects(ctx context.Context) error {
	return b.db.Exec(ctx, "CREATE TABLE "+b.Names.Table(generation.RejectsRole)+` (source LowCardinality(String), position UInt64,
		file LowCardinality(String), reason String, text String CODEC(ZSTD)) ENGINE = MergeTree ORDER BY (source, position)`)
}

// keepRejects stores the rows of t that meet a condition, with a reason.
func (b *build) keepRejects(ctx context.Context, t *table, reason, condition string) error {
	files := sqltext.Join(t.files, func(f locate.File) string { return sqltext.String(f.Name) })
	values := fmt.Sprintf("%s, %s, [%s][bitShiftRight(%[2]s, %[4]d) + 1], toValidUTF8(%s), toValidUTF8(%s)",
		sqltext.String(t.name), t.position, files, lineBits, reason, t.text)
	if err := b.db.Exec(ctx, "INSERT INTO "+b.Names.Table(generation.RejectsRole)+" "+t.query(values, condition)); err != nil {
		return fmt.Errorf("keep rejected rows: %w", t.readError(err))
	}
	return nil
}

// Rejects visits the rows that a build rejected, by source, file and line.
// With a source's name it visits only that source's and its lookups'.
func Rejects(ctx context.Context, db *clickhouse.DB, names generation.Names, source string, visit func(Reject) error) error {
	const unknownTable = 60
	query := fmt.Sprintf("SELECT source, file, position %% %d, reason, text FROM %s", 1<<lineBits, names.Table(generation.RejectsRole))
	if source != "" {
		query += fmt.Sprintf(" WHERE source = %s OR startsWith(source, %s)", sqltext.String(source), sqltext.String(source+"/"))
	}
	var r Reject
	err := db.Each(ctx, query+" ORDER BY source, position", func() error { return visit(r) }, &r.Source, &r.File, &r.Line, &r.Reason, &r.Row)
	if clickhouse.Code(err) == unknownTable {
		return fault.Gone("no rejected rows are kept for build %d", names.Build)
	}
	return err
}

// readerNoise finds where ClickHouse's message on a file it cannot read turns to its own
// workings, and the index by which the file was linked.
var readerNoise = regexp.MustCompile(`(?s)(?:: SchemaElement\(|You can specify|:? \(in file/uri).*?(?:/(\d+)\).*)?$`)

// readerStage is the step of its reader that ClickHouse names.
var readerStage = regexp.MustCompile(`: read stage: \w+`)

// unreadable makes ClickHouse's refusal of a columnar file the user's to mend.
func unreadable(err error) error {
	if clickhouse.Code(err) == 0 {
		return err
	}
	message := readerNoise.ReplaceAllString(clickhouse.Message(err), "")
	if _, cause, nested := strings.Cut(message, "DB::Exception: "); nested {
		message = cause
	}
	message, advice := readerStage.ReplaceAllString(message, ""), "export it again, with another tool or as CSV"
	if strings.Contains(message, "column: ") {
		advice = "list that column under `drop`, or " + advice
	}
	return fault.Invalid("the file cannot be read: %s; %s", strings.TrimRight(message, ". \n"), advice)
}

// readError names the user's file in an error from reading it in place.
func (t *table) readError(err error) error {
	if match := readerNoise.FindStringSubmatch(clickhouse.Message(err)); match != nil {
		if index, notLinked := strconv.Atoi(match[1]); notLinked == nil && index < len(t.files) {
			return fmt.Errorf("%s: %w", t.files[index].Name, unreadable(err))
		}
	}
	return err
}
