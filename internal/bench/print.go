package bench

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/assort-dev/assort/internal/bench/synthetic"
)

// String lays the report out for a person: the figures, then the times behind them.
func (r *Report) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(cells ...string) { fmt.Fprintln(w, strings.Join(cells, "\t")) }

	row(fmt.Sprintf("%s products × %d tags, seed %d, on %d cores (%s)\n", number(float64(r.Products)), r.Tags, r.Seed, r.Cores, r.Platform))
	row("", "assort", "baseline", "compared", "floor", "goal", "met")
	for _, f := range r.Figures {
		unit, compared := map[string]string{"": " " + f.Unit, Speedup: "×", Percent: "%"}[f.Scale], "-"
		if f.Scale != "" {
			compared = amount(f.Score, unit)
		}
		met := map[string]string{"": "-", MetGoal: "goal", MetFloor: "floor", Missed: "NO"}[f.Met]
		row(f.Name, amount(f.Assort, " "+f.Unit), amount(f.Baseline, " "+f.Unit), compared, amount(f.Floor, unit), amount(f.Goal, unit), met)
	}
	timings, rates := slices.Concat(r.Timings, r.Traffic.Timings), slices.Concat(r.Rates, r.Traffic.Rates)
	if len(timings) > 0 {
		row("\nmean / p99, ms", "rules", "selected", "assort", "ClickHouse", "search", "assort's routes")
	}
	for _, t := range timings {
		var routes []string
		for _, engine := range slices.Sorted(maps.Keys(t.Routes)) {
			routes = append(routes, fmt.Sprint(engine, " ", t.Routes[engine]))
		}
		row(t.Name, strconv.Itoa(t.Questions), number(math.Round(t.MeanSelected)), t.Assort.String(), t.ClickHouse.String(), t.Search.String(), strings.Join(routes, ", "))
	}
	if len(rates) > 0 {
		row("\nmean / p99, ms", "requests", "abandoned", "from when due", "from sending", "sent late by")
	}
	for _, rate := range rates {
		row(fmt.Sprintf("%s at %d/s", rate.Name, rate.PerSecond), strconv.Itoa(rate.Requests), strconv.Itoa(rate.Abandoned),
			rate.FromDue.String(), rate.FromSending.String(), rate.Lag.String())
	}
	row("\n" + r.footnotes())
	_ = w.Flush() // a strings.Builder cannot fail
	return strings.TrimSpace(text.String())
}

func (r *Report) footnotes() string {
	var notes []string
	if len(r.Assort.Stages) > 0 {
		var stages []string
		for _, stage := range r.Assort.Stages {
			stages = append(stages, fmt.Sprintf("%s %.1f s", stage.Name, stage.Seconds))
		}
		notes = append(notes, "The build's stages, some of which overlap: "+strings.Join(stages, ", ")+".")
	}
	if r.Live.Tags > 0 {
		notes = append(notes, r.Live.footnote())
	}
	if r.Pools.Members > 0 {
		notes = append(notes, r.Pools.footnote())
	}
	if r.Traffic.Events > 0 {
		notes = append(notes, r.Traffic.footnote())
	}
	switch {
	case len(r.Timings) == 0:
	case r.Timings[0].ClickHouse.Mean == 0:
		notes = append(notes, "Without the baseline, the answers were not checked.")
	default:
		notes = append(notes, "Questions are compared with the baseline's better engine, and first touch with its ClickHouse.",
			fmt.Sprintf("All %s answers agreed with the baseline's.", number(float64(r.Checked))))
	}
	if r.Products != TargetProducts || r.Tags != synthetic.UsualTags {
		notes = append(notes, fmt.Sprintf("Floors and goals are set for %s products × %d tags.", number(TargetProducts), synthetic.UsualTags))
	}
	return strings.Join(notes, "\n")
}

func (l Latency) String() string {
	if l.Mean == 0 {
		return "-"
	}
	return number(l.Mean) + " / " + number(l.P99)
}

func amount(value float64, unit string) string {
	if value == 0 {
		return "-"
	}
	return number(value) + unit
}

// number keeps three significant digits, or all that are before the point.
func number(value float64) string {
	if value >= 100 {
		return humanize.Comma(int64(math.Round(value)))
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
