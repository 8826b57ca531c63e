package olap

import "slices"

// Before ends the heading of a measure of the earlier period.
const Before = "(before)"

// Table lays an answer out flat: its rows, the rest and the total, with the
// earlier period beside each measure. A dimension without a value reads as missing.
func (a *Answer) Table(missing any) (headings []string, rows [][]any) {
	dimensions := a.Columns[:len(a.Columns)-len(a.Total)]
	measures, periods := a.Columns[len(dimensions):], []Figures{a.Figures}
	if a.Previous != nil {
		periods = append(periods, a.Previous.Figures)
	}
	headings = slices.Clone(dimensions)
	for _, name := range measures {
		headings = append(headings, []string{name, name + " " + Before}[:len(periods)]...)
	}
	// add takes a row of each period, and a word for the first dimension that it lacks.
	add := func(lacking string, of func(Figures) map[string]any) {
		row := make([]any, 0, len(headings))
		for _, name := range dimensions {
			value, has := of(periods[0])[name]
			if !has {
				value, lacking = lacking, ""
			} else if value == nil {
				value = missing
			}
			row = append(row, value)
		}
		for _, name := range measures {
			for _, period := range periods {
				row = append(row, of(period)[name])
			}
		}
		rows = append(rows, row)
	}
	for i := 0; i < len(a.Rows) && len(dimensions) > 0; i++ {
		add("", func(f Figures) map[string]any { return f.Rows[i] })
	}
	for i := range a.Other {
		add("(other)", func(f Figures) map[string]any { return f.Other[i] })
	}
	add("(total)", func(f Figures) map[string]any { return f.Total })
	return headings, rows
}
