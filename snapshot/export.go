package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
)

// Export writes a record's members in order, with the tags of its day. The
// columns may hold "*"; by default they are the key, title, category and score,
// and the key is always among them, as are the fields of proposals. A refusal, or a
// failure of ClickHouse, comes before the first byte.
func (s *Store) Export(ctx context.Context, w io.Writer, record *Record, format export.Format, columns []string) error {
	if format.MediaType() == "" {
		return fault.Invalid("unknown format %q; use csv, tsv, xlsx, jsonl or parquet", format)
	}
	if err := format.Check(record.Members.Len()); err != nil {
		return err
	}
	gen, known, err := s.keysOf(ctx, record)
	if err != nil {
		return err
	}
	scorer := record.scorer(gen)
	wanted, err := exportColumns(gen.Catalogue, scorer, columns, record.Offers)
	if err != nil {
		return err
	}
	all := slices.Concat(wanted, record.Offers.columns())
	spool, err := s.memberRows(ctx, gen, record, wanted, scorer)
	if err != nil {
		return fmt.Errorf("export pool %q: %w", record.Pool, err)
	}
	defer spool.close()
	// Only a held pool can have members that its day's catalogue lacks.
	if lacking := record.Members.Len() - len(spool.spots); lacking > 0 && record.Held == "" {
		return fmt.Errorf("export pool %q: table %s lacks %d of its members", record.Pool, gen.Table(), lacking)
	}

	convert := func(value tags.Value) any { return export.Cell(tags.JSON(value, gen.Zone.Location)) }
	if format == export.Parquet {
		convert = parquetValue
	}
	keyColumn := slices.Index(wanted, gen.Catalogue.Lookup(gen.Catalogue.Key))
	rows := func(emit func([]any) error) error {
		row := make([]any, len(all))
		for _, number := range record.Members.Numbers() {
			if err := spool.read(number, row[:len(wanted)]); err != nil {
				return err
			}
			record.Offers.read(number, row[len(wanted):])
			if row[keyColumn] == nil {
				row[keyColumn] = known.Key(number)
			}
			for i, value := range row {
				row[i] = convert(value)
			}
			if err := emit(row); err != nil || ctx.Err() != nil {
				return cmp.Or(err, context.Cause(ctx))
			}
		}
		return nil
	}
	names, typed := make([]string, len(all)), make([]export.Column, len(all))
	for i, tag := range all {
		names[i], typed[i] = tag.Name, export.Column{Name: tag.Name, Kind: parquetKinds[tag.Type], Scale: tag.Scale}
	}
	if format == export.Parquet {
		return export.WriteParquet(w, typed, rows)
	}
	return export.Write(w, format, names, rows)
}

func exportColumns(catalogue *tags.Catalogue, scorer *selection.Scorer, names []string, offers *Offers) (wanted []*tags.Tag, err error) {
	if len(names) == 0 {
		if names = selection.UsualColumns(catalogue); scorer != nil {
			names = append(names, selection.ScoreName)
		}
	}
	if wanted, err = scorer.ResolveColumns(catalogue, offers.TagColumns(names)); err != nil {
		return nil, err
	}
	// A tag that a later build brought gives way to the field of its name.
	fields := tags.NewCatalogue(offers.columns()...)
	wanted = slices.DeleteFunc(wanted, func(tag *tags.Tag) bool { return fields.Lookup(tag.Name) != nil })
	if key := catalogue.Lookup(catalogue.Key); !slices.Contains(wanted, key) {
		wanted = slices.Insert(wanted, 0, key)
	}
	return wanted, nil
}

var parquetKinds = map[tags.Type]export.Kind{
	tags.Bool: export.Bool, tags.Int: export.Int, tags.Decimal: export.Decimal, tags.Float: export.Float,
	tags.String: export.String, tags.Day: export.Date, tags.Time: export.Timestamp, tags.List: export.List,
}

func parquetValue(value tags.Value) any {
	if day, ok := value.(tags.Date); ok {
		return day.Start(time.UTC)
	}
	return value
}
