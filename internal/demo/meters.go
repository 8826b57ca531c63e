package demo

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"time"
)

const (
	readEvery = 15 * time.Minute
	readBack  = 30 * 24 * time.Hour
)

// What befalls the meters, in hours from the start of the day of the demo's first run.
const (
	spikeHour = -10*24 + 14
	faultHour = -6*24 + 3
	resetHour = -3*24 + 9
	leakHour  = -30
)

// used is how much something has drawn by an hour if it draws 1 an hour on average: more
// by day than by night, and in longer waves that differ by site. It never falls.
func used(hour float64, site int) float64 {
	wave := func(hours, depth, shift float64) float64 {
		return depth * hours / (2 * math.Pi) * math.Sin(2*math.Pi*(hour-shift)/hours)
	}
	const fitted = 400 * 24
	return fitted + hour + wave(24, 0.55, 13) + wave(7*24, 0.2, 0) + wave(83, 0.1, 29*float64(site))
}

// reading depends only on the hour, so any run carries on from the last.
func reading(site int, hour float64) (kwh, litres float64) {
	size := 1 - 0.2*float64(site)
	kwh, litres = 140*size*used(hour, site), 120*size*used(hour, site+1)
	switch name := warehouses[site]; {
	case name == "Central" && hour == faultHour:
		kwh = -1
	case name == "West" && hour == spikeHour:
		kwh *= 10
	case name == "South" && hour >= resetHour:
		kwh -= 140 * size * used(resetHour-0.1, site)
	case name == "East" && hour > leakHour:
		litres += 600 * (hour - leakHour)
	}
	return kwh, litres
}

// sendReadings sends those that have fallen due since the last.
func (k *Keeper) sendReadings(ctx context.Context, now time.Time) error {
	last := now.Add(-readBack)
	if !k.read.IsZero() {
		last = k.read
	}
	rows := bytes.NewBufferString("read_at,site,kwh,litres\n")
	for at := last.UTC().Truncate(readEvery).Add(readEvery); !at.After(now); at = at.Add(readEvery) {
		for site, name := range warehouses {
			kwh, litres := reading(site, at.Sub(k.began.Start(time.UTC)).Hours())
			fmt.Fprintf(rows, "%s,%s,%.1f,%.0f\n", at.Format(time.RFC3339), name, kwh, litres)
		}
	}
	return k.send(ctx, "meters", rows.Bytes(), &k.read, now)
}
