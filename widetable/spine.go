package widetable

import (
	"context"
	"fmt"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
)

// maxLeaves bounds the category tree, each of whose leaves is reconciled and reported.
const maxLeaves = 100_000

// spine lists the day's products, straight from their file: it is what the
// engines are reconciled against.
type spine struct {
	table  string // key, number, leaf
	local  string // each writer's own rows of it
	leaves []generation.Leaf
}

func (b *build) makeSpine(ctx context.Context, p *plan) (*spine, error) {
	products := p.parts[0]
	levels := sqltext.Join(p.catalogue.Category, func(name string) string {
		for _, e := range p.entries {
			if c := *e.column; e.tag.Name == name {
				c.set(c.Type, c.Scale, fmt.Sprintf("if(%s, %s, %s)", c.MissingSQL(), c.literal(e.fallback), c.sql()))
				return c.textSQL()
			}
		}
		return "''"
	})
	listed, err := b.materialise(ctx, "products", fmt.Sprintf("SELECT %s AS key, %s AS position, %s AS path FROM (%s)",
		keyAlias, positionAlias, textAlias, products.query(fmt.Sprintf("%s AS %s, %s AS %s, CAST([%s] AS Array(String)) AS %s",
			products.key, keyAlias, products.position, positionAlias, levels, textAlias))))
	if err != nil {
		return nil, fmt.Errorf("list the products: %w", products.readError(err))
	}
	s := &spine{}
	if s.leaves, err = b.tallyLeaves(ctx, listed, p.catalogue.Category); err != nil {
		return nil, err
	}
	if err := b.numberProducts(ctx, listed); err != nil {
		return nil, fmt.Errorf("number the products: %w", err)
	}
	s.table, err = b.materialise(ctx, "spine", fmt.Sprintf(`SELECT listed.key AS key, number, leaf FROM %s AS listed
		INNER JOIN %s AS numbers ON listed.key = numbers.key
		INNER JOIN (SELECT path, toUInt32(row_number() OVER (ORDER BY path) - 1) AS leaf FROM %[1]s GROUP BY path) AS leaves ON listed.path = leaves.path`,
		listed, b.Names.NumbersTable()))
	if err != nil {
		return nil, fmt.Errorf("list the products: %w", err)
	}
	var rows, numbers uint64
	if err := b.db.Row(ctx, "SELECT count(), toUInt64(groupBitmap(number)) FROM "+s.table, &rows, &numbers); err != nil {
		return nil, err
	}
	if loaded := products.report.Loaded; rows != loaded || numbers != loaded {
		return nil, fmt.Errorf("%d products were read, but then %d were listed, under %d numbers; did the file change meanwhile?", loaded, rows, numbers)
	}
	if s.local = s.table; b.spreads() {
		s.local, err = b.scatter(ctx, "SELECT * FROM "+s.table, generation.KeyColumn)
	}
	return s, err
}

func (b *build) tallyLeaves(ctx context.Context, listed string, levels []string) ([]generation.Leaf, error) {
	var (
		leaves []generation.Leaf
		leaf   generation.Leaf
	)
	query := fmt.Sprintf("SELECT path, count(), sum(%s) FROM %s GROUP BY path ORDER BY path LIMIT %d", generation.KeyHashSQL, listed, maxLeaves+1)
	err := b.db.Each(ctx, query, func() error {
		leaves, leaf.Path = append(leaves, leaf), nil
		return nil
	}, &leaf.Path, &leaf.Source.Products, &leaf.Source.Keys)
	if len(leaves) > maxLeaves {
		return nil, fault.Invalid("products.category: %s make more than %d categories; leave out the last level", strings.Join(levels, " and "), maxLeaves)
	}
	return leaves, err
}
