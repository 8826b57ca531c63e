package differencer

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func hourly(values []int64) []Reading {
	readings := make([]Reading, len(values))
	for i, value := range values {
		readings[i] = Reading{Time: int64(i), Value: value}
	}
	return readings
}

func TestIncreases(t *testing.T) {
	outage := slices.Repeat([]int64{0}, 500)
	for name, c := range map[string]struct{ readings, want []int64 }{
		"the first reading adds nothing":         {[]int64{100, 110, 110, 125}, []int64{0, 10, 0, 15}},
		"a dip to zero":                          {[]int64{100, 110, 0, 120}, []int64{0, 10, 0, 10}},
		"a long outage":                          {slices.Concat([]int64{100}, outage, []int64{130}), slices.Concat([]int64{0}, outage, []int64{30})},
		"a dip that counts on":                   {[]int64{100, 110, 50, 60, 70, 140}, []int64{0, 10, 0, 0, 0, 30}},
		"a dip that comes back short":            {[]int64{1000, 3, 998, 1005}, []int64{0, 0, 0, 5}},
		"a slight fall made up slowly":           {[]int64{1000, 1010, 990, 998, 1006, 1011}, []int64{0, 10, 0, 0, 0, 1}},
		"a spike":                                {[]int64{10, 20, 99999, 30, 40}, []int64{0, 10, 0, 10, 10}},
		"a modest spike":                         {[]int64{100, 110, 200, 120}, []int64{0, 10, 0, 10}},
		"a spike that lasts":                     {[]int64{100, 9000, 9001, 9002, 103}, []int64{0, 0, 0, 0, 3}},
		"a spike on an idle meter":               {[]int64{0, 0, 9999, 0, 0}, []int64{0, 0, 0, 0, 0}},
		"spikes between true readings":           {[]int64{500, 9000, 510, 9100, 520, 9200, 530}, []int64{0, 0, 10, 0, 10, 0, 10}},
		"a wild last reading waits for the next": {[]int64{100, 110, 120, 900000}, []int64{0, 10, 10, 0}},
		"a reset counts from zero":               {[]int64{100, 110, 120, 5, 15}, []int64{0, 10, 10, 5, 10}},
		"a reset that passes the old level":      {[]int64{0, 10, 20, 0, 12, 25, 30}, []int64{0, 10, 10, 0, 12, 13, 5}},
		"a reset soon after the start":           {[]int64{10, 20, 0, 10, 20, 30}, []int64{0, 10, 0, 10, 10, 10}},
		"a reset to a faster pace":               {[]int64{100, 110, 5, 60, 115, 170}, []int64{0, 10, 5, 55, 55, 55}},
		"a dip of two wild readings":             {[]int64{1000, 1010, 200, 900, 1020}, []int64{0, 10, 0, 0, 10}},
		"a dip to zero and halfway back":         {[]int64{100, 110, 0, 70, 120, 130}, []int64{0, 10, 0, 0, 10, 10}},
		"a fall that is soon made up":            {[]int64{100, 110, 90, 101, 112}, []int64{0, 10, 0, 0, 2}},
		"a used meter with a lower reading":      {[]int64{5000, 5010, 3000, 3020}, []int64{0, 10, 0, 20}},
		"a used meter with a higher reading":     {[]int64{100, 110, 120, 500000, 500010}, []int64{0, 10, 10, 0, 10}},
		"a burst is use":                         {[]int64{100, 110, 120, 5000, 5010}, []int64{0, 10, 10, 4880, 10}},
		"a burst that goes on is use":            {[]int64{1, 2, 3, 50000, 90000}, []int64{0, 1, 1, 49997, 40000}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Increases(hourly(c.readings)); !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestASilenceExcusesALeap(t *testing.T) {
	got := Increases([]Reading{{0, 1}, {1, 2}, {2, 3}, {9000, 5000}, {9001, 5001}})
	if got[3] != 4997 {
		t.Errorf("got %v", got)
	}
}

// erratic draws a counter that mostly rises, with faults of every kind.
func erratic(t *rapid.T) []int64 {
	level, often := rapid.Int64Range(0, 100000).Draw(t, "start"), rapid.IntRange(2, 200).Draw(t, "often")
	values := make([]int64, rapid.IntRange(1, 10*Calm).Draw(t, "count"))
	for i := range values {
		level += rapid.Int64Range(1, 50).Draw(t, "use")
		if values[i] = level; rapid.IntRange(0, often).Draw(t, "fault") == often {
			if values[i] = rapid.Int64Range(0, 3*level%1e9+1).Draw(t, "reading"); rapid.Bool().Draw(t, "stays") {
				level = values[i]
			}
		}
	}
	return values
}

func TestLaterReadingsNeedOnlyWhatIsUnsettled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		readings := hourly(erratic(t))
		cut := rapid.IntRange(1, len(readings)).Draw(t, "cut")
		whole, head := Increases(readings), Increases(readings[:cut])
		anchor, plain := Settled(readings[:cut])
		if got := slices.Concat(head[:anchor+1], Increases(readings[anchor:])[1:]); !slices.Equal(got, whole) || slices.Min(whole) < 0 {
			t.Fatalf("from reading %d on, got %v; want %v", anchor, got, whole)
		}
		if cut < len(readings) && plain >= Calm && Plain(readings[cut-1].Value, readings[cut].Value) {
			if !slices.Equal(append(head, readings[cut].Value-readings[cut-1].Value), Increases(readings[:cut+1])) {
				t.Fatalf("a plain step after a calm altered more than itself")
			}
		}
	})
}

func TestLoneFaultsAddNoUse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := []int64{rapid.Int64Range(1000, 1e6).Draw(t, "start")}
		for range 60 {
			values = append(values, values[len(values)-1]+rapid.Int64Range(0, 50).Draw(t, "use"))
		}
		want := values[60] - values[0]
		for i := 3; i < 58; i += rapid.IntRange(3, 20).Draw(t, "gap") {
			values[i] = rapid.Int64Range(0, 1e7).Draw(t, "fault")
		}
		var got int64
		for _, increase := range Increases(hourly(values)) {
			got += increase
		}
		if got != want {
			t.Fatalf("got %d, want %d from %v", got, want, values)
		}
	})
}
