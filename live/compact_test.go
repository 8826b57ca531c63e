package live

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestServersOnOneLogAgreeThroughCompaction(t *testing.T) {
	const keys, writers, batches, batch = 500, 4, 40, 400
	s := newShop(t, Config{})
	file := "sku\n"
	for i := range keys {
		file += fmt.Sprintln(i)
	}
	s.build("2026-03-01", "tags: {stock: {type: int, live: true}, note: {type: string, live: true}}", "products.csv", file)
	second, behind := s.another(), s.another()
	s.send(1, 0, update("0", "2020-01-01", `"stock": 0, "note": "first"`))
	behind.rows(s.gen)

	// Times are all different and come in no order, and each value is its time.
	seconds, newest := rand.Perm(writers*batches*batch), map[string]int{}
	for i, second := range seconds {
		newest[fmt.Sprint(i%keys)] = max(newest[fmt.Sprint(i%keys)], second)
	}
	var writing sync.WaitGroup
	for w := range writers {
		server := []*shop{s, second}[w%2]
		writing.Go(func() {
			for b := range batches {
				updates := make([]Update, batch)
				for j := range updates {
					i := (w*batches+b)*batch + j
					updates[j] = Update{fmt.Sprint(i % keys), map[string]any{"stock": seconds[i], "note": fmt.Sprint(seconds[i], strings.Repeat(".", 30))}, time.Unix(int64(1.7e9+seconds[i]), 0)}
				}
				_, err := server.Apply(t.Context(), updates)
				if w < 2 && b%15 == 14 && err == nil {
					err = server.compact(t.Context())
				}
				if err != nil && !errors.Is(err, errOvertaken) {
					t.Error(err)
				}
			}
		})
	}
	writing.Wait()
	s.must(s.CatchUp(t.Context()))
	s.must(s.compact(t.Context()))

	stock, note := values{}, values{}
	for key, second := range newest {
		stock[key], note[key] = fmt.Sprint(second), fmt.Sprint(second, strings.Repeat(".", 30))
	}
	for _, server := range []*shop{s, second, behind} {
		s.must(server.CatchUp(t.Context()))
		server.want("stock", stock)
		server.want("note", note)
	}
	var stored struct{ Entries, Bytes int64 }
	s.must(s.deps.Store.DB(t.Context()).Raw("SELECT sum(entries) AS entries, sum(length(data)) AS bytes FROM live_log").Scan(&stored).Error)
	if status, err := s.Status(t.Context()); err != nil || status.LogEntries != 2*keys || stored.Entries != 2*keys || status.LogBytes != stored.Bytes {
		t.Errorf("the log holds %+v, and the status is %+v, %v", stored, status, err)
	}
}

func TestABusyTagKeepsItsLogAndOverlaySmall(t *testing.T) {
	const batch = 20_000
	s := newShop(t, Config{})
	s.build("2026-03-01", liveStock, "products.csv", "sku\na\nb\n")
	s.send(1, 0, update("b", "", `"stock": 1`))
	early, err := s.Over(t.Context(), s.gen)
	s.must(err)
	updates := make([]string, batch)
	for i := range updates {
		updates[i] = update("a", "", fmt.Sprint(`"stock": `, i))
	}
	for range spareEntries/batch + 1 {
		s.send(batch, 0, updates...)
	}
	s.must(s.maintain(t.Context(), false))
	s.want("stock", values{"a": "19999", "b": "1"})
	late, err := s.Over(t.Context(), s.gen)
	s.must(err)
	stock := s.gen.Catalogue.Lookup("stock")
	if status, _ := s.Status(t.Context()); status.LogEntries != 2 || late.Live.Of(stock).Len() != 2 || late.Live.Of(stock).After(early.Live.Position).Len() != 1 {
		t.Errorf("the log has %d values, and the overlay %d", status.LogEntries, late.Live.Of(stock).Len())
	}
	if early.Live.Of(stock).Len() != 1 {
		t.Error("an overlay changed under its reader")
	}
}

func TestADamagedLogIsAnErrorAndNoAnswer(t *testing.T) {
	s := newShop(t, Config{})
	s.build("2026-03-01", liveStock, "products.csv", "sku\na\n")
	s.send(1, 0, update("a", "", `"stock": 1`))
	s.must(s.deps.Store.DB(t.Context()).Exec("UPDATE live_log SET data = substr(data, 1, 9)").Error)
	if _, err := s.another().Over(t.Context(), s.gen); !errors.Is(err, errDamaged) {
		t.Errorf("got %v", err)
	}
}
