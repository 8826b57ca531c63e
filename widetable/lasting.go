package widetable

import (
	"github.com/assort-dev/assort/internal/chschema"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/daystore"
)

// numberColumns are those of a table of product or visitor numbers.
var numberColumns = []string{"key String CODEC(ZSTD)", "number UInt32 CODEC(Delta, ZSTD)"}

// LastingTables says what the tables should be that the build after gen adds rows to.
func LastingTables(gen *generation.Generation) []chschema.Table {
	tables := []chschema.Table{{Name: gen.Names.NumbersTable(), Columns: numberColumns, Sealed: true}}
	for _, source := range gen.Sources {
		if source.Loaded == nil {
			continue
		}
		columns := storedColumns(source.Loaded.Columns)
		for _, c := range source.Loaded.Columns {
			if visitor, numbered := source.Visitors[c.Name]; numbered {
				columns = append(columns, visitor+" UInt32")
				tables = append(tables, chschema.Table{Name: visitorsTable(gen.Names, source.Name, c.Name), Columns: numberColumns, Sealed: true})
			}
		}
		tables = append(tables, chschema.Table{Name: source.Loaded.Table, Columns: daystore.Columns(columns), Sealed: true})
	}
	return tables
}

// storedColumns defines the columns of a table of events, but for those that number visitors.
func storedColumns(columns []generation.EventColumn) []string {
	definitions := []string{generation.FileColumn + " UInt32", generation.NumberColumn + " UInt32"}
	for _, c := range columns {
		if c.Stored != "" {
			definitions = append(definitions, (&eventColumn{EventColumn: c}).sql()+" "+c.Stored)
		}
	}
	return definitions
}

func visitorsTable(names generation.Names, source, column string) string {
	return names.VisitorsTable(hashOf(tags.Key(source), tags.Key(column)))
}
