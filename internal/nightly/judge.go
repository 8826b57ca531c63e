package nightly

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/tags"
)

// fewProducts is the most products that a fall, or a jump in missing values,
// may come to without a hold, however large a share of a tiny catalogue it is.
const fewProducts = 2

// trial is the evidence on which a build is judged.
type trial struct {
	limits  limits
	today   tags.Date
	gen     *generation.Generation
	sources []generation.SourceReport
	late    []string // sources with no ready marker
	peaks   map[string]float64

	base        *generation.Generation // nil for a first build
	baseSources []generation.SourceReport
	usualPeaks  map[string]float64

	report *meta.Report
}

// judge adds the holds, warnings and drift to the report.
func (t trial) judge(report *meta.Report) {
	t.report = report
	for _, name := range t.late {
		t.hold("late", "source %q has no ready marker, so its export may be incomplete", name)
	}
	for _, source := range t.sources {
		t.judgeInput("source", source)
		for _, lookup := range source.Lookups {
			t.judgeInput("lookup", lookup)
		}
		if source.Fingerprint != "" && source.Fingerprint == findSource(t.baseSources, source.Name).Fingerprint {
			report.Unchanged = append(report.Unchanged, source.Name)
		}
	}
	if t.gen.Day > t.today {
		t.warn("%s is in the future; while it is served, builds of earlier days are held", t.gen.Day)
	}
	if t.base != nil {
		t.compareWithBase()
	}
	for _, tag := range t.gen.Catalogue.Tags {
		peak, usual := t.peaks[tags.Key(tag.Name)], t.usualPeaks[tags.Key(tag.Name)]
		if usual > 0 && peak > usual*t.limits.peakFactor {
			t.warn("tag %q reaches %s, over %v times its recent peak of %s", tag.Name, humanize.Commaf(peak), t.limits.peakFactor, humanize.Commaf(usual))
		}
	}
}

func (t trial) judgeInput(kind string, input generation.SourceReport) {
	subject := fmt.Sprintf("%s %q", kind, input.Name)
	if latest := input.Latest; latest != nil { // history would hide one bad export
		input.Rows, input.Rejected = latest.Rows, latest.Rejected
	}
	if input.Rows == 0 {
		t.hold("empty", "%s has no rows", subject)
	}
	if input.Stale {
		t.hold("stale", "%s is past its max_age: its newest file dates from %s", subject, input.Modified.In(t.gen.Zone.Location).Format(time.RFC3339))
	}
	if share := percent(input.Rejected, input.Rows); share > t.limits.rejectedPercent {
		t.hold("rejects", "%s had %s of its %s rows rejected (%s%%; the limit is %v%%)",
			subject, count(input.Rejected), count(input.Rows), rounded(share), t.limits.rejectedPercent)
	}
}

func (t trial) compareWithBase() {
	if t.gen.Day < t.base.Day {
		t.hold("past_day", "%s is older than %s, the day being served", t.gen.Day, t.base.Day)
	}
	was, now := t.base.Products, t.gen.Products
	if now+fewProducts < was && percent(was-now, was) > t.limits.fallPercent {
		t.hold("fall", "products fell from %s to %s (by %s%%; the limit is %v%%)", count(was), count(now), rounded(percent(was-now, was)), t.limits.fallPercent)
	}

	drift := &t.report.Drift
	for _, tag := range t.gen.Catalogue.Tags {
		old := t.base.Catalogue.Lookup(tag.Name)
		if old == nil {
			drift.Added = append(drift.Added, tag.Name)
			continue
		}
		if old.Type != tag.Type {
			drift.Retyped = append(drift.Retyped, meta.Retyped{Tag: tag.Name, From: old.Type, To: tag.Type})
		}
		// Shares are not exact in floats, and a jump that is just at the limit is not over it.
		const slack = 1e-9
		from, to := percent(old.Stats.Missing, was), percent(tag.Stats.Missing, now)
		if jump := to - from - slack; jump > t.limits.missingPoints && jump/100*float64(now) > fewProducts {
			t.hold("missing", "tag %q is missing for %s%% of products, up from %s%% (the limit is a rise of %v points)",
				tag.Name, rounded(to), rounded(from), t.limits.missingPoints)
		}
	}
	for _, old := range t.base.Catalogue.Tags {
		if t.gen.Catalogue.Lookup(old.Name) == nil {
			drift.Removed = append(drift.Removed, old.Name)
		}
	}
}

func (t trial) hold(check, format string, args ...any) {
	t.report.Holds = append(t.report.Holds, meta.Hold{Check: check, Reason: fmt.Sprintf(format, args...)})
}

func (t trial) warn(format string, args ...any) {
	t.report.Warnings = append(t.report.Warnings, fmt.Sprintf(format, args...))
}

// findSource returns the zero report if there is no such source.
func findSource(sources []generation.SourceReport, name string) generation.SourceReport {
	if i := slices.IndexFunc(sources, func(s generation.SourceReport) bool { return s.Name == name }); i >= 0 {
		return sources[i]
	}
	return generation.SourceReport{}
}

func percent(part, whole uint64) float64 { return float64(part) * 100 / float64(max(whole, 1)) }

func rounded(percent float64) string { return decimal.NewFromFloat(percent).Round(2).String() }

// peaks returns the greatest value of each numeric tag that has codes.
func peaks(gen *generation.Generation) map[string]float64 {
	found := map[string]float64{}
	for _, tag := range gen.Catalogue.Tags {
		switch peak := tag.Decode(tag.Stats.MaxCode).(type) {
		case int64:
			found[tags.Key(tag.Name)] = float64(peak)
		case decimal.Decimal:
			found[tags.Key(tag.Name)] = peak.InexactFloat64()
		case float64:
			found[tags.Key(tag.Name)] = peak
		}
	}
	return found
}

// summary puts the first few reasons in one line, since a lost source can hold
// a build once for each of its tags.
func summary(holds []meta.Hold) string {
	const most = 5
	var reasons []string
	for _, hold := range holds[:min(len(holds), most)] {
		reasons = append(reasons, hold.Reason)
	}
	if len(holds) > most {
		reasons = append(reasons, fmt.Sprintf("and %d more", len(holds)-most))
	}
	return strings.Join(reasons, "; ")
}
