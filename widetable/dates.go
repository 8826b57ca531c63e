package widetable

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/locate"
)

// origin is the live tags of one part that come from the same files.
type origin struct {
	part    *part
	lookup  []locate.File // nil for the part's own
	entries []*entry
}

// dateLiveTags records as of when each source's value of a live tag counts, for
// updates to be weighed against, and returns the tags by origin.
func (b *build) dateLiveTags(ctx context.Context, p *plan, spine string) (names [][]string, err error) {
	origins := p.liveOrigins()
	if len(origins) == 0 {
		return nil, nil
	}
	dates := b.Names.Table(generation.DatesRole)
	err = b.db.Exec(ctx, "CREATE TABLE "+dates+` (origin UInt16, number UInt32, time UInt64, position UInt64, given Array(UInt8))
		ENGINE = MergeTree ORDER BY origin SETTINGS fsync_after_insert = 1, fsync_part_directory = 1`)
	if err != nil {
		return nil, err
	}
	for i, o := range origins {
		rows, err := b.datesSQL(ctx, o)
		if err == nil {
			err = b.db.Exec(ctx, fmt.Sprintf("INSERT INTO %s SELECT %d, spine.number, %s_time, %s, %[3]s_given FROM (%[5]s) AS dated INNER JOIN %s AS spine ON %s = spine.key",
				dates, i, aliasPrefix, positionAlias, rows, spine, keyAlias))
		}
		if err != nil {
			return nil, fmt.Errorf("source %s: date the live tags: %w", o.part.name, o.part.readError(err))
		}
		names = append(names, nil)
		for _, e := range o.entries {
			names[i] = append(names[i], e.tag.Name)
		}
	}
	return names, nil
}

func (p *plan) liveOrigins() (origins []*origin) {
	for _, e := range p.entries {
		if !e.tag.Live || e.part == nil || e.derivation != nil {
			continue
		}
		sameName := func(a, b locate.File) bool { return a.Name == b.Name }
		i := slices.IndexFunc(origins, func(o *origin) bool { return o.part == e.part && slices.EqualFunc(o.lookup, e.column.lookup, sameName) })
		if i < 0 {
			i, origins = len(origins), append(origins, &origin{part: e.part, lookup: e.column.lookup})
		}
		origins[i].entries = append(origins[i].entries, e)
	}
	return origins
}

func (b *build) datesSQL(ctx context.Context, o *origin) (string, error) {
	files := o.lookup
	if files == nil {
		files = o.part.files
	}
	reads, err := b.firstReads(ctx, files)
	if err != nil {
		return "", err
	}
	// A row that no longer knows its file goes by the newest.
	ofFile := func(value func(firstRead) int64) string {
		all := "[" + sqltext.Join(reads, func(r firstRead) string { return fmt.Sprint(value(r)) }) + "]"
		if o.lookup != nil || o.part.position == "" || len(reads) == 1 {
			return "toInt64(arrayMax(" + all + "))"
		}
		return fmt.Sprintf("toInt64(%s[bitShiftRight(%s, %d) + 1])", all, o.part.position, lineBits)
	}
	time := ofFile(func(r firstRead) int64 { return (tags.Date(r.day) - 1).Start(b.Zone).UnixMicro() })
	if o.part.time != "" {
		time = fmt.Sprintf("ifNull(%s, %s)", o.part.time, time)
	}
	given := sqltext.Join(o.entries, func(e *entry) string {
		if e.column.defaulted != "" {
			return "NOT " + e.column.defaulted
		}
		return "NOT " + e.column.MissingSQL()
	})
	return o.part.query(fmt.Sprintf("%s AS %s, reinterpretAsUInt64(toInt64(%s)) AS %s_time, %s AS %s, [%s] AS %[4]s_given",
		o.part.key, keyAlias, time, aliasPrefix, ofFile(func(r firstRead) int64 { return r.position }), positionAlias, given)), nil
}

// instantOf returns a date or time column as microseconds since 1970.
func (b *build) instantOf(c *column) string {
	if c.Type == tags.Day {
		return instantSQL(fmt.Sprintf("(%s * %d)", c.sql(), microsPerDay), b.Zone)
	}
	return c.sql()
}

// firstRead is the day of the build that first read a file, and where the live log stood then.
type firstRead struct {
	day      int32
	position int64
}

// firstReads finds when each file was first read, which may be now. All builds
// share the record, so neither a failure nor a rollback makes an old file new.
func (b *build) firstReads(ctx context.Context, files []locate.File) ([]firstRead, error) {
	identities := make([]string, len(files))
	for i, file := range files {
		var err error
		if identities[i], err = b.identify(ctx, file); err != nil {
			return nil, err
		}
	}
	table, listed := "reads_"+b.Names.Instance, sqltext.Strings(identities)
	for _, statement := range []string{
		"CREATE TABLE IF NOT EXISTS " + table + ` (file String, day Int32, position Int64)
			ENGINE = MergeTree ORDER BY file SETTINGS fsync_after_insert = 1, fsync_part_directory = 1`,
		fmt.Sprintf("INSERT INTO %s SELECT arrayJoin([%s]) AS new, %d, %d WHERE new NOT IN (SELECT file FROM %[1]s)", table, listed, b.Day, b.LivePosition),
	} {
		if err := b.db.Exec(ctx, statement); err != nil {
			return nil, err
		}
	}
	var (
		identity string
		read     firstRead
		known    = map[string]firstRead{}
	)
	err := b.db.Each(ctx, fmt.Sprintf("SELECT file, day, position FROM %s WHERE file IN (%s)", table, listed), func() error {
		known[identity] = read
		return nil
	}, &identity, &read.day, &read.position)
	reads := make([]firstRead, len(files))
	for i, identity := range identities {
		reads[i] = known[identity]
	}
	return reads, err
}

// identify goes by a file's name and bytes: one that was only copied or touched holds nothing newer.
func (b *build) identify(ctx context.Context, file locate.File) (string, error) {
	hash := xxh3.New()
	var contents io.Reader = strings.NewReader(file.ETag)
	if file.ETag == "" {
		path, err := b.finder.Fetch(ctx, file)
		if err != nil {
			return "", err
		}
		opened, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer opened.Close()
		contents = opened
	}
	_, err := io.Copy(hash, io.MultiReader(strings.NewReader(file.Name+"\x00"), contents))
	return fmt.Sprintf("%x", hash.Sum128().Bytes()), err
}
