// Package differencer turns the readings of one cumulative counter into the
// increases between them, leaving out what a faulty reading would add.
//
// It sees readings in order of time and keeps no state, so the order in which
// they arrived cannot matter. Storing them is the job of package ingest.
package differencer

import (
	"math"
	"slices"
)

const (
	// patience is within how many changes a counter must come back for its
	// excursion to count as a fault. Repeats of a reading are no changes.
	patience = 24
	// paceSpan is how many steps on either side show a counter's usual pace.
	paceSpan = 3

	// Calm is the number of Plain changes in a row after which the next one adds
	// its difference, and alters no earlier increase.
	Calm = patience + 2*paceSpan + 2
)

// Reading is a counter's value at a time, both in any whole unit.
type Reading struct{ Time, Value int64 }

// Increases returns what each reading adds. None is negative.
func Increases(readings []Reading) []int64 {
	var sound series
	for rest := changesOf(readings); len(rest) > 0; {
		if faulty := sound.excursion(rest); faulty > 0 {
			rest = rest[faulty:]
		} else {
			sound, rest = append(sound, rest[0]), rest[1:]
		}
	}
	increases := make([]int64, len(readings))
	for i := 1; i < len(sound); i++ {
		increases[sound[i].at] = sound.increase(i)
	}
	return increases
}

// Plain reports whether a step is at most a mere rise.
func Plain(from, to int64) bool { return to == from || 0 < from && from < to && to-from <= from }

// Settled returns the last reading up to which no later one can alter an
// increase, and from which Increases can start as if it were the first. It also
// counts the Plain changes that the readings end with.
func Settled(readings []Reading) (anchor, plain int) {
	changes := changesOf(readings)
	for i := 1; i < len(changes); i++ {
		if plain++; !Plain(changes[i-1].Value, changes[i].Value) {
			plain = 0
		} else if plain >= 2*Calm {
			anchor = changes[i-Calm].at
		}
	}
	return anchor, plain
}

// change is a reading that differs from the one before it.
type change struct {
	Reading
	at int // its place among the readings
}

type series []change

func changesOf(readings []Reading) (changes series) {
	for i, reading := range readings {
		if i == 0 || reading.Value != readings[i-1].Value {
			changes = append(changes, change{reading, i})
		}
	}
	return changes
}

// value is for judging only. Increases are taken exactly.
func (s series) value(i int) float64 { return float64(s[i].Value) }

func (s series) step(i int) float64 { return s.value(i) - s.value(i-1) }

// excursion returns how many of the changes that follow the sound ones are faulty.
func (s series) excursion(next series) int {
	if len(s) == 0 {
		return 0
	}
	last, ahead := len(s)-1, next[:min(len(next), patience+1)]
	pace := 0.0
	if last > 0 {
		pace = math.Abs(s.step(last))
	}
	if next[0].Value < s[last].Value {
		return ahead.dip(s.value(last), pace)
	}
	return ahead.spike(s.value(last), pace)
}

// spike returns the length of a jump from level that the counter falls back from.
func (s series) spike(level, pace float64) int {
	end := slices.IndexFunc(s, func(c change) bool { return c.Value < s[0].Value })
	if end < 0 {
		return 0
	}
	jump, top, after := s.value(0)-level, s.value(end-1), s.value(end)
	growth := top - s.value(0)
	if after < level-jump/10 || growth > jump {
		return 0
	}
	// A counter that starts again from zero also returns to where it had been.
	if after <= top/10 && jump <= 10*max(pace, growth) {
		return 0
	}
	return end
}

// dip returns the length of a fall from level that is slight, or that the counter jumps back from.
func (s series) dip(level, pace float64) int {
	fall, least := level-s.value(0), s.value(0)
	back := fall < level/10
	for end := 1; end < len(s); end++ {
		if !back && s.value(end) >= level-fall/10 {
			if s.countsUp(end, level, least, pace) {
				return 0
			}
			back = true
		}
		if s.value(end) >= level {
			return end
		}
		least = min(least, s.value(end))
	}
	// While it may yet make up the little that it lacks, it adds nothing.
	if back && len(s) <= patience {
		return len(s)
	}
	return 0
}

// countsUp reports whether a counter that fell from level, and is back at end,
// was reset and has counted its way up again. Over a few readings, two faulty
// ones could look the same, so the steps must then be at its usual pace.
func (s series) countsUp(end int, level, least, pace float64) bool {
	climb := s.value(end-1) - least
	far := climb > (level-s.value(0))/2
	switch {
	case end > paceSpan:
		return far
	case end+1 < len(s):
		pace = max(pace, s.step(end+1))
	case far && s.value(0) <= level/10:
		return true // no later pace is known yet
	}
	for i := 1; i <= end; i++ {
		if s.step(i) > 3*pace {
			return false
		}
	}
	return climb > 0 && s.value(0) <= 2*pace
}

func (s series) increase(i int) int64 {
	switch step := s.step(i); {
	case s[i].Value < s[i-1].Value:
		// A reset counts from zero. A meter that was fitted with a reading on it does not.
		if s[i].Value > 0 && s.value(i) <= 2*s.pace(i) {
			return s[i].Value
		}
		return 0
	case step >= math.MaxInt64, step > s.value(i-1) && s.leaps(i):
		return 0
	}
	return s[i].Value - s[i-1].Value
}

// pace returns the greatest of the rises around step i.
func (s series) pace(i int) (pace float64) {
	for j := max(1, i-paceSpan); j <= min(len(s)-1, i+paceSpan); j++ {
		if j != i {
			pace = max(pace, s.step(j))
		}
	}
	return pace
}

// leaps reports whether step i is so far beyond the pace before and after it
// that it must be to another meter's reading. A long silence excuses it.
func (s series) leaps(i int) bool {
	if i < paceSpan {
		return false
	}
	usualGap := float64(s[i-1].Time-s[i-paceSpan].Time) / (paceSpan - 1)
	silence := max(1, float64(s[i].Time-s[i-1].Time)/max(1, usualGap))
	pace := s.pace(i)
	return pace > 0 && s.step(i) > 1000*pace*silence
}
