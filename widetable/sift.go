package widetable

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/rule/tosql"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/locate"
)

// sift narrows t to the rows that are to be used: those that pass the input's
// where, less the faulty ones and, if keys must be unique, all but the last of
// each key. It keeps the rows that it rejects, and accounts for them all.
func (b *build) sift(ctx context.Context, t *table, input Input, unique bool) (generation.SourceReport, error) {
	report := describeFiles(t, time.Duration(input.MaxAge))
	if err := b.applyWhere(t, input.Where); err != nil {
		return report, err
	}
	kept := "countIf(empty(" + reasonAlias + "))"
	if unique {
		kept = "uniqExactIf(" + keyAlias + ", empty(" + reasonAlias + "))"
	}
	var faulty uint64
	counts := func(rows *table, _ bool) string {
		judged := rows.query(fmt.Sprintf("%s AS %s, %s AS %s", t.identity(), keyAlias, t.reason, reasonAlias))
		return fmt.Sprintf("SELECT count(), countIf(notEmpty(%s)), %s FROM (%s)", reasonAlias, kept, judged)
	}
	if err := b.count(ctx, t, counts, &report.Rows, &faulty, &report.Loaded); err != nil {
		return report, t.readError(err)
	}
	report.Rejected = report.Rows - report.Loaded
	if faulty > 0 {
		if err := b.keepRejects(ctx, t, t.reason, "notEmpty("+t.reason+")"); err != nil {
			return report, err
		}
		t.filters = append(t.filters, "empty("+t.reason+")")
	}
	if report.Rejected > faulty {
		return report, b.rejectRepeats(ctx, t)
	}
	return report, nil
}

func describeFiles(t *table, maxAge time.Duration) generation.SourceReport {
	report := generation.SourceReport{Name: t.name, Files: len(t.files), Fingerprint: locate.Fingerprint(t.files)}
	for _, file := range t.files {
		if file.Modified.After(report.Modified) {
			report.Modified = file.Modified.UTC()
		}
	}
	report.Stale = maxAge > 0 && time.Since(report.Modified) > maxAge
	return report
}

func (b *build) applyWhere(t *table, where string) error {
	cond, err := b.compile(t, where)
	if err != nil || cond == rule.Const(true) {
		return err
	}
	// A faulty row stays, to be rejected, if what the rule asks of may be its fault.
	// The lack of a key spoils no other cell, and so a rule can leave such rows out.
	doubts := []string{"0"}
	for _, tag := range rule.Tags(cond) {
		doubts = append(doubts, tag.MissingSQL())
	}
	t.filters = append(t.filters, fmt.Sprintf("(%s) OR %s NOT IN ('', %s) AND (%s)", tosql.Where(cond), t.reason, t.keyless, strings.Join(doubts, " OR ")))
	return nil
}

// compile checks a rule over a table's rows.
func (b *build) compile(t *table, where string) (rule.Cond, error) {
	if t.rowless || where == "" {
		return rule.Const(true), nil
	}
	for _, test := range ruleTests(where) {
		if c := t.lookup(test.Tag); c != nil && test.Op != rule.OpMissing {
			c.settle(typeAskedBy(test))
		}
	}
	compiled, err := rule.Compile(where, rule.Env{Catalogue: t.catalogue(), Today: b.Day, Zone: b.Zone})
	if err != nil {
		return nil, fmt.Errorf("where: %w", err)
	}
	return compiled.Cond, nil
}

// typeAskedBy returns a type that suits a condition, for a column that has no value to go by.
func typeAskedBy(test *rule.Test) tags.Type {
	switch {
	case test.Op == rule.OpFlag || test.Values[0].Kind == rule.BoolLiteral:
		return tags.Bool
	case test.Op == rule.OpHasAny || test.Op == rule.OpHasAll || test.Op == rule.OpHasNone:
		return tags.List
	case test.Op == rule.OpWithin || test.Values[0].Kind == rule.TodayLiteral:
		return tags.Day
	case test.Values[0].Kind == rule.NumberLiteral:
		return tags.Decimal
	}
	return tags.String
}

// lastWins ends the reason for which a row with a repeated key is rejected.
const lastWins = ", and the last row wins"

// rejectRepeats keeps, of the rows that share a key, only the last.
func (b *build) rejectRepeats(ctx context.Context, t *table) error {
	grouped := t.query(fmt.Sprintf("%s AS %s, groupArray(%s) AS %s", t.identity(), keyAlias, t.position, positionAlias))
	losers, err := b.broadcast(ctx, t, "repeats", fmt.Sprintf(
		"SELECT arrayJoin(arrayPopBack(arraySort(%s))) AS loser FROM (%s GROUP BY %s HAVING count() > 1)", positionAlias, grouped, keyAlias))
	if err != nil {
		return err
	}
	lost := fmt.Sprintf("(%s) IN (%s)", t.position, losers)
	again := "' comes again further on'"
	if t.per != "" {
		again += ", ' for ', " + t.per
	}
	reason := fmt.Sprintf("concat('the key ', %s, %s, '%s')", t.key, again, lastWins)
	if err := b.keepRejects(ctx, t, reason, lost); err != nil {
		return err
	}
	t.filters = append(t.filters, "NOT "+lost)
	return nil
}

// countUnmatched counts a source's loaded rows whose key is no product's.
func (b *build) countUnmatched(ctx context.Context, p *part, spine *spine) error {
	if p.name == ProductsSource {
		return nil
	}
	query := func(rows *table, shared bool) string {
		unknown := fmt.Sprintf("%s GLOBAL NOT IN (SELECT key FROM %s)", p.key, spine.table)
		if shared {
			unknown = fmt.Sprintf("%s NOT IN (SELECT key FROM %s)", p.key, spine.local)
		}
		return rows.query("toUInt64(sum("+p.weight+"))", unknown)
	}
	if err := b.count(ctx, p.table, query, &p.report.Unmatched); err != nil {
		return fmt.Errorf("source %s: count rows of unknown products: %w", p.name, err)
	}
	if loaded := p.report.Loaded; loaded > 0 && p.report.Unmatched == loaded {
		b.warn("%s: none of its keys is a product's; keys are text, so 7, 007 and 7.0 all differ", p.name)
	}
	return nil
}
