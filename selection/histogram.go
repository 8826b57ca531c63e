package selection

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"github.com/assort-dev/assort/chpush"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

const maxBuckets = 20

// histogram counts the values of a tag that has some, in buckets of one width.
func (d DayTable) histogram(ctx context.Context, gen *generation.Generation, tag *tags.Tag) ([]Bucket, error) {
	column, from := tag.Storage.Column, chpush.From(gen, rule.Const(true), tag)
	var least, greatest Stored
	sql := fmt.Sprintf("SELECT min(%s), max(%[1]s) FROM %s WHERE NOT %s", column, from, tag.MissingSQL())
	err := d.Read(ctx, gen, sql, func(block []vector.Vector, row int) {
		least, greatest = StoredAt(tag, &block[0], row), StoredAt(tag, &block[1], row)
	})
	if err != nil {
		return nil, fmt.Errorf("find the range of %q: %w", tag.Name, err)
	}
	starts := bucketStarts(tag, least, greatest)
	buckets := make([]Bucket, len(starts))
	atLeast := func(start Stored) string { return fmt.Sprintf("countIf(%s >= %s)", column, start.literal(tag)) }
	err = d.Read(ctx, gen, "SELECT "+sqltext.Join(starts, atLeast)+" FROM "+from, func(block []vector.Vector, row int) {
		end, beyond := greatest, uint64(0)
		for i, start := range slices.Backward(starts) {
			buckets[i] = Bucket{From: start.JSON(gen, tag), To: end.JSON(gen, tag), Count: block[i].Uint(row) - beyond}
			end, beyond = start, block[i].Uint(row)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("count the values of %q by range: %w", tag.Name, err)
	}
	return buckets, nil
}

func bucketStarts(tag *tags.Tag, least, greatest Stored) []Stored {
	starts := []Stored{least}
	for i := int64(1); i < maxBuckets; i++ {
		start := bucketStart(tag, least, greatest, i)
		if start.Compare(starts[len(starts)-1]) > 0 && start.Compare(greatest) <= 0 {
			starts = append(starts, start)
		}
	}
	return starts
}

// bucketStart returns where the i-th bucket starts, or missing if there are fewer.
func bucketStart(tag *tags.Tag, least, greatest Stored, i int64) Stored {
	switch tag.Storage.Form {
	case tags.FloatBits:
		share := float64(i) / maxBuckets
		start := least.Decode(tag).(float64)*(1-share) + greatest.Decode(tag).(float64)*share
		// Rounding noise would otherwise show in the bucket's label.
		start, _ = strconv.ParseFloat(strconv.FormatFloat(start, 'g', 12, 64), 64)
		return Stored{Code: tag.Ceiling(start)}
	case tags.Digits:
		low, high := tag.Units(least.Decode(tag)), tag.Units(greatest.Decode(tag))
		start := new(big.Int).Sub(high, low)
		start.Mul(start, big.NewInt(i)).Div(start, big.NewInt(maxBuckets)).Add(start, low)
		return Stored{Text: tag.DigitsText(tag.FromUnits(start))}
	}
	span := greatest.Code - least.Code
	if offset := (span/maxBuckets + 1) * uint64(i); offset <= span {
		return Stored{Code: least.Code + offset}
	}
	return Stored{}
}
