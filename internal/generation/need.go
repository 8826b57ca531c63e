package generation

import "github.com/assort-dev/assort/internal/clickhouse"

// Need is what a server must have to read Table.
func (g *Generation) Need() clickhouse.Need {
	if g.Archived || g.Kept > 0 {
		return clickhouse.Need{Table: g.Table(), Rows: g.Kept}
	}
	return clickhouse.Need{Table: g.Table(), Rows: g.Products}
}
