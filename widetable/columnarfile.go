package widetable

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/records"
)

// A columnar file is linked under its index as its name, and one that must be
// staged is given the same two columns.
const (
	fileIndexSQL = "toUInt64(_file)"
	rowNumberSQL = "assumeNotNull(_row_number)"
)

// maxUploadBytes bounds a file that must be sent, as the server holds it in memory to read it.
const maxUploadBytes = 512 << 20

// readSettings are those under which sources are read and joined: no cache that
// could mistake one file for another, and a bound on memory past which work spills to disk.
var readSettings = clickhouse.Settings{
	"use_hive_partitioning":                               0,
	"allow_archive_path_syntax":                           0,
	"schema_inference_make_columns_nullable":              1,
	"schema_inference_use_cache_for_file":                 0,
	"use_cache_for_count_from_files":                      0,
	"use_parquet_metadata_cache":                          0,
	"print_pretty_type_names":                             0,
	"input_format_parquet_local_time_as_utc":              0,
	"input_format_parquet_enable_json_parsing":            0,
	"input_format_parquet_memory_high_watermark":          512 << 20,
	"max_bytes_before_external_group_by":                  1 << 30,
	"max_bytes_before_external_sort":                      1 << 30,
	"max_bytes_before_external_join":                      1536 << 20,
	"query_plan_join_swap_table":                          "false",
	"max_joined_block_size_bytes":                         32 << 20,
	"input_format_null_as_default":                        1,
	"allow_push_predicate_ast_for_distributed_subqueries": 0, // a condition may name a table that only this server has
	"calculate_text_stack_trace":                          0,
	"parallel_distributed_insert_select":                  0,
	"join_use_nulls":                                      0,
	"compile_expressions":                                 0,
	"compile_aggregate_expressions":                       0,
}

func withReadSettings(ctx context.Context) context.Context {
	return clickhouse.WithSettings(ctx, readSettings)
}

// columnarFile is a Parquet or ORC file that ClickHouse can reach.
type columnarFile struct {
	fields []field
	format records.Format
	link   string // a pattern for its path, if the server shares this machine's files
	upload string // or else the table that holds its bytes
}

// globless makes a path into a pattern that matches it. ClickHouse has no
// escape for these characters, which the data folder's name may hold.
var globless = strings.NewReplacer("{", "?", "}", "?", "*", "?")

// openColumnar brings the columnar ones among files within ClickHouse's reach, and reads their schemas.
func (b *build) openColumnar(ctx context.Context, files []*sourceFile) error {
	folder := filepath.Join(b.Scratch, b.stagingName("files"))
	for _, file := range files {
		if file.format != records.Parquet && file.format != records.ORC {
			continue
		}
		opened := &columnarFile{format: file.format}
		var err error
		if b.db.SharesFiles() {
			// Under a name of our own, nothing in the user's is taken for a pattern.
			link := filepath.Join(folder, strconv.Itoa(file.index))
			opened.link = globless.Replace(link)
			err = errors.Join(os.MkdirAll(folder, 0o700), os.Symlink(file.path, link))
		} else {
			opened.upload, err = b.upload(ctx, file)
		}
		if err == nil {
			err = opened.describe(ctx, b.db)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		file.columnar = opened
	}
	return nil
}

// upload sends a file through the native protocol, so that no second port is needed.
func (b *build) upload(ctx context.Context, file *sourceFile) (table string, err error) {
	const chunkBytes = 4 << 20
	if file.Size > maxUploadBytes {
		return "", fault.Invalid("a %s file for a ClickHouse on another machine may have at most %d MB; split it, or set clickhouse.shares_files if the server can read it",
			file.format, maxUploadBytes>>20)
	}
	in, err := os.Open(file.path)
	if err != nil {
		return "", err
	}
	defer func() { _ = in.Close() }() // it was only read
	name := b.stagingName("upload")
	if err := b.db.Exec(ctx, "CREATE TABLE "+name+" (position UInt32, chunk String CODEC(NONE)) "+b.stagingEngine()); err != nil {
		return "", err
	}
	var (
		positions proto.ColUInt32
		chunks    proto.ColStr
	)
	err = b.db.Write(ctx, name, proto.Input{{Name: "position", Data: &positions}, {Name: "chunk", Data: &chunks}}, func(send func() error) error {
		chunk := make([]byte, min(chunkBytes, file.Size+1))
		for position := uint32(0); ; position++ {
			n, err := io.ReadFull(in, chunk)
			positions.Append(position)
			chunks.AppendBytes(chunk[:n])
			if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				return nil
			} else if err = errors.Join(err, send()); err != nil {
				return err
			}
		}
	})
	return name, err
}

func (f *columnarFile) describe(ctx context.Context, db *clickhouse.DB) error {
	var name, chType string
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"describe_compact_output": 1})
	err := db.Each(ctx, "DESCRIBE "+f.function(string(f.format), f.link, ""), func() error {
		f.fields = append(f.fields, columnFields(f.format, name, chType)...)
		return nil
	}, &name, &chType)
	if err == nil {
		err = f.findClocks(ctx, db)
	}
	if err != nil {
		return unreadable(err)
	}
	return checkFieldNames(f.fields)
}

// findClocks marks Parquet's times of day, which ClickHouse describes as times on the first day of 1970.
func (f *columnarFile) findClocks(ctx context.Context, db *clickhouse.DB) error {
	if f.format != records.Parquet || !slices.ContainsFunc(f.fields, func(f field) bool { return f.kind == tags.Time }) {
		return nil
	}
	var clocks []string
	query := "SELECT arrayMap(c -> c.path, arrayFilter(c -> startsWith(c.logical_type, 'Time('), columns)) FROM "
	if err := db.Row(ctx, query+f.function("ParquetMetadata", f.link, ""), &clocks); err != nil {
		return err
	}
	for i := range f.fields {
		if found := &f.fields[i]; found.kind == tags.Time && slices.Contains(clocks, found.name) {
			found.kind, found.clock = tags.String, true
		}
	}
	return nil
}

// function returns the table function that reads the file, or all that path matches.
func (f *columnarFile) function(format, path, structure string) string {
	if structure != "" {
		structure = ", " + sqltext.String(structure)
	}
	if f.link != "" {
		return fmt.Sprintf("file(%s, %s%s)", sqltext.String(path), format, structure)
	}
	const bytes = "arrayStringConcat(arraySort((chunk, position) -> position, groupArray(chunk), groupArray(position)))"
	return fmt.Sprintf("format(%s%s, (SELECT %s FROM %s))", format, structure, bytes, f.upload)
}

func requestsOf(fields []field) []request {
	requests := make([]request, len(fields))
	for i, f := range fields {
		requests[i] = f.request
	}
	return slices.Compact(requests) // an ORC struct's members share one
}

func structureOf(fields []field) string {
	return sqltext.Join(requestsOf(fields), func(r request) string { return r.name + " " + r.chType })
}

// numbersRows reports whether ClickHouse gives each row's number as it reads.
// If not, the rows are counted in order, by one thread.
func (f *columnarFile) numbersRows() bool { return f.link != "" && f.format == records.Parquet }

// from returns what to select one file's fields from, with _row_number, under the returned context.
func (f *columnarFile) from(ctx context.Context, fields []field) (context.Context, string) {
	function := f.function(string(f.format), f.link, structureOf(fields))
	if f.numbersRows() {
		return ctx, function
	}
	ordered := clickhouse.Settings{"max_threads": 1, "input_format_parquet_preserve_order": 1}
	return clickhouse.WithSettings(ctx, ordered), "(SELECT *, rowNumberInAllBlocks() AS _row_number FROM " + function + ")"
}

// viewColumnar has t select the fields of all files. With a key, the rows are
// staged on its writers, even those that could be read where they lie.
func (b *build) viewColumnar(ctx context.Context, t *table, files []*sourceFile, fields []field, key string) error {
	if first := files[0].columnar; first.numbersRows() && key == "" {
		t.from = first.function(string(first.format), filepath.Join(filepath.Dir(first.link), "*"), structureOf(fields))
		return nil
	}
	// Under the files' own names, a table would take dotted lists for one nested list.
	var stored, values, renamed []string
	for _, r := range requestsOf(fields) {
		alias := fmt.Sprintf("%s_field%d", aliasPrefix, len(stored))
		stored, values, renamed = append(stored, alias+" "+r.chType), append(values, r.name), append(renamed, alias+" AS "+r.name)
	}
	route := ""
	if key != "" {
		route = aliasPrefix + "_route"
		stored, values = append(stored, route+" String"), append(values, key)
	}
	name, local, err := b.stage(ctx, "rows", strings.Join(stored, ", ")+", _row_number UInt64, _file UInt32", route)
	if err != nil {
		return err
	}
	for _, file := range files {
		ctx, from := file.columnar.from(ctx, fields)
		if err := b.db.Exec(ctx, fmt.Sprintf("INSERT INTO %s SELECT %s, %s, %d FROM %s", name, strings.Join(values, ", "), rowNumberSQL, file.index, from)); err != nil {
			return fmt.Errorf("%s: %w", file.Name, unreadable(err))
		}
	}
	rows := fmt.Sprintf("SELECT %s, _row_number, _file FROM ", strings.Join(renamed, ", "))
	if key == "" {
		t.from = "(" + rows + name + ")"
		return nil
	}
	return b.shareView(ctx, t, key, rows+local)
}
