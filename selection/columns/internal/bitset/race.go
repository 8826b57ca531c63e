package bitset

import (
	"iter"
	"math/bits"
	"slices"
)

// Race finds the first rows of a set in some order, without sorting the rest.
// Each Split divides the rows that still tie into a better and a worse half,
// and the half that holds the last place runs on. It can be started again.
type Race struct {
	Winners []int // rows that are sure of a place, in no order
	Places  int   // how many are still open

	Tied []Word // in order, none empty
	ties int
}

// Word is the part of a set from row 64*At on.
type Word struct {
	At     int
	Rows   uint64
	Better uint64 // set before each Split; bits outside Rows mean nothing
}

// Start enters the rows of a set for so many places.
func (r *Race) Start(set Set, places int) {
	r.Winners, r.Tied, r.Places, r.ties = r.Winners[:0], r.Tied[:0], places, 0
	for at, rows := range set {
		if rows != 0 {
			r.Tied = append(r.Tied, Word{At: at, Rows: rows})
			r.ties += bits.OnesCount64(rows)
		}
	}
}

// Decided reports whether every row that still ties will have a place.
func (r *Race) Decided() bool { return r.ties <= r.Places }

// Split puts the Better rows of each tied word ahead of the others.
func (r *Race) Split() {
	better := 0
	for _, word := range r.Tied {
		better += bits.OnesCount64(word.Rows & word.Better)
	}
	if better == 0 || better == r.ties {
		return
	}
	var worse uint64 // all ones if the worse half runs on
	if better >= r.Places {
		r.ties = better
	} else {
		for _, word := range r.Tied {
			for won := word.Rows & word.Better; won != 0; won &= won - 1 {
				r.Winners = append(r.Winners, word.At*64+bits.TrailingZeros64(won))
			}
		}
		worse, r.ties, r.Places = ^worse, r.ties-better, r.Places-better
	}
	tied, kept := r.Tied, 0
	for _, word := range tied {
		word.Rows &= word.Better ^ worse
		tied[kept] = word
		if word.Rows != 0 {
			kept++
		}
	}
	r.Tied = tied[:kept]
}

// Finish gives the open places to the lowest of the rows that tie, or the highest.
func (r *Race) Finish(highest bool) {
	skip, end := 0, len(r.Winners)+r.Places
	if highest {
		skip = r.ties - r.Places
	}
	for row := range r.rows() {
		if len(r.Winners) == end {
			return
		}
		if skip--; skip < 0 {
			r.Winners = append(r.Winners, row)
		}
	}
}

// FinishBy gives the open places to the first of the rows that tie, in an
// order that has no ties.
func (r *Race) FinishBy(compare func(a, b int) int) {
	var best []int
	last := -1 // the worst row that has a place so far
	cut := func() {
		slices.SortFunc(best, compare)
		best = best[:min(len(best), r.Places)]
	}
	for row := range r.rows() {
		if last >= 0 && compare(row, last) > 0 {
			continue
		}
		if best = append(best, row); len(best) == 2*r.Places {
			cut()
			last = best[r.Places-1]
		}
	}
	cut()
	r.Winners = append(r.Winners, best...)
}

func (r *Race) rows() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, word := range r.Tied {
			for rest := word.Rows; rest != 0; rest &= rest - 1 {
				if !yield(word.At*64 + bits.TrailingZeros64(rest)) {
					return
				}
			}
		}
	}
}
