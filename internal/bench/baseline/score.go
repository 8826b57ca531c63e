package baseline

import (
	"context"
	"fmt"
	"strings"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
)

// Best returns the matches with the highest scores, by one query with window functions.
func (t Table) Best(ctx context.Context, q workload.Question, score workload.Score, limit int) (best []workload.Scored, err error) {
	terms := make([]string, len(score.Tags))
	for i, tag := range score.Tags {
		partition := "isNull(" + tag + ")"
		if score.Within != "" {
			partition += ", " + score.Within
		}
		terms[i] = fmt.Sprintf("%g * if(isNull(%s), 0, percent_rank() OVER (PARTITION BY %s ORDER BY %[2]s))", workload.Weights[i], tag, partition)
	}
	query := fmt.Sprintf("SELECT toString(%s), score FROM (SELECT %[1]s, %s AS score, %s AS matches FROM %s) WHERE matches ORDER BY round(score, 12) DESC, %[1]s LIMIT %[5]d",
		synthetic.Key, strings.Join(terms, " + "), where(q.Conditions), Name, limit)
	var row workload.Scored
	err = t.DB.Each(ctx, query, func() error { best = append(best, row); return nil }, &row.Key, &row.Score)
	return best, err
}
