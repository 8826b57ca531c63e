package ingest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/ingest/differencer"
)

func TestLateReadingsCorrectTheirNeighbours(t *testing.T) {
	s := newSite(t, "cumulative: [litres, starts]")
	s.send("key,at,litres,starts", "a,2026-03-01,100,1", "a,2026-03-04,130,4")
	s.want("litres", "0 30")
	s.send("key,at,litres,starts", "a,2026-03-02,9000,2", "a,2026-02-27,95.5,")
	s.send(`{"key": "a", "at": "2026-03-04", "litres": 130, "starts": 4}`)
	s.want("litres", "0 45 0 300")
	s.want("starts", "- 0 1 2")
}

func TestIncreasesAreTheSameHoweverTheReadingsArrive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	var (
		readings []differencer.Reading
		lines    []string
	)
	for level := int64(1000); len(readings) < 600; {
		level += random.Int64N(20)
		value, at := level, start.Add(time.Duration(len(readings))*time.Hour)
		switch len(readings) {
		case 150, 399:
			value *= 40
		case 299, 300:
			value = 0
		case 500:
			level, value = 3, 3
		}
		readings = append(readings, differencer.Reading{Time: at.UnixMicro(), Value: value})
		lines = append(lines, fmt.Sprintf("a,%s,%d", at.Format(time.RFC3339), value))
	}
	want := strings.Trim(fmt.Sprint(differencer.Increases(readings)), "[]")
	shuffled := slices.Clone(lines)
	random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for name, arrival := range map[string][]string{"in order": lines, "shuffled": shuffled, "twice": slices.Concat(lines, shuffled[:200])} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "cumulative: [n]")
			for part := range slices.Chunk(arrival, 50) {
				s.send(append([]string{"key,at,n"}, part...)...)
			}
			s.want("n", want)
		})
	}
}
