package ingest

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/kafka"
)

func TestABodySentAgainAddsNothingButLikeRowsAreSeveral(t *testing.T) {
	s := newSite(t, "")
	const row = `{"key": "a", "at": "2026-03-10T11:00:00Z", "n": 1}`
	s.send(row, row)
	s.restart("")
	s.send(row, row)
	s.want("n", "1 1")
	s.send(row)
	s.want("n", "1 1 1")
	s.send("[" + row + "," + row + "]")
	s.want("n", "1 1 1 1 1")
}

func TestAnIDMakesRowsOneHoweverTheyAreBatched(t *testing.T) {
	s := newSite(t, "id: order")
	s.send("key,at,order,n", "a,2026-03-01,07,1", "a,2026-03-01,7,2", "a,2026-03-01,7,2")
	s.send(`{"key": "a", "at": "2026-03-01", "order": 7, "n": 2}`)
	s.want("n", "1 2")
}

func TestEachBadRowIsKeptWithItsFirstReason(t *testing.T) {
	s := newSite(t, `{checks: {"not negative": "n >= 0", known: "site is not missing", calm: "not fault and note is missing"}, lookup: [{path: sites.csv, key: key}]}`)
	s.write("sites.csv", "key,site\na,north\n")
	got := s.send(
		`{"key": "a", "at": "2026-03-01", "n": 1}`,
		`{"key": "b", "at": "2026-03-01", "n": -1}`,
		`{"key": "b", "at": "2026-03-01", "n": 1}`,
		`{"key": "a", "at": "2026-03-01", "n": "many"}`,
		`{"at": "2026-03-01", "n": 1}`,
		`{"key": "a", "at": "2031-03-01", "n": 1}`,
		`{"key": "a", "at": "1969-03-01", "n": 1}`,
		`{"key": "a", "n": 1}`,
		`[1]`,
	)
	want := Receipt{Accepted: 1, Rejected: 8, Reasons: []RowReason{
		{2, `fails the check "not negative": n >= 0`}, {3, `fails the check "known": site is not missing`},
		{4, `n: "many" is not a whole number`}, {5, "key is missing"}, {6, "at is more than a day in the future"},
		{7, "at is before 1970-01-01, the first day that is kept"}, {8, "at is missing"}, {9, "not a JSON object"},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	s.want("site", "north")
}

func TestARejectedRowSettlesNoType(t *testing.T) {
	s := newSite(t, "")
	s.send("key,at,paid", ",2026-03-01,none", "key,at,paid")
	s.send("key,at,paid", "a,2026-03-01,1.5", "b,2026-03-01,2.25")
	s.want("paid", "150 225")
}

func TestABadObjectIsRejectedWhereverItStands(t *testing.T) {
	s := newSite(t, "")
	const good = `{"key": "a", "at": "2026-03-01"}`
	for _, bad := range []string{`{"at": "2026-03-01"}`, `{"key": ["a"], "at": "2026-03-01"}`, "[1, 2]", "garbage"} {
		for accepted, body := range []string{bad, bad + "\n" + good} {
			got, err := s.Send(t.Context(), "s", Delivery{Body: strings.NewReader(body), JSON: true})
			if err != nil || got.Accepted != accepted || got.Rejected != 1 {
				t.Errorf("%q gave %+v, %v", body, got, err)
			}
		}
	}
}

func TestMorePlacesNeverCostAnEarlierNumber(t *testing.T) {
	s := newSite(t, "")
	s.send("key,at,n", "a,2026-03-01,1000000000000")
	if got := s.send("key,at,n", "b,2026-03-01,0.123456789", "c,2026-03-01,0.5"); got.Rejected != 1 {
		t.Errorf("got %+v", got)
	}
	s.want("n", "100000000000000000 50000")
}

func TestOneSendersDecimalCommaIsNotAnothers(t *testing.T) {
	s := newSite(t, "")
	s.send("key;at;n", "a;2026-03-01;1,5")
	s.send(`{"key": "b", "at": "2026-03-01", "n": 2.125}`)
	s.send("key,at,n", "c,2026-03-01,3.125")
	s.send("key;at;n", "d;2026-03-01;4,125")
	s.want("n", "1500 2125 3125 4125")
}

func TestRejectsAreCountedOnceAndListed(t *testing.T) {
	s := newSite(t, `checks: {small: "n < 10"}`)
	s.now = time.Now() // the engine expires rejects by its own clock
	for range 2 {
		s.send("key,at,n", "a,2026-03-01,1", "b,2026-03-01,11", ",2026-03-01,1")
	}
	page, err := s.Rejects(t.Context(), "S", "SMALL", 0, 10)
	if err != nil || page.Count != 1 || page.Rejects[0].Text != "b,2026-03-01,11" || page.Rejects[0].Line != 3 {
		t.Errorf("got %+v, error %v", page, err)
	}
	if list, err := s.List(t.Context()); err != nil || list[0].Rows != 1 || list[0].Rejected != 2 {
		t.Errorf("got %+v, error %v", list, err)
	}
}

func TestOldDaysExpire(t *testing.T) {
	s := newSite(t, "keep: 3d")
	s.now = time.Now()
	ago := func(days int) string {
		return fmt.Sprintf("a,%s,%d", s.now.AddDate(0, 0, -days).Format(time.RFC3339), days)
	}
	if got := s.send("key,at,n", ago(4), ago(3), ago(0)); got.Rejected != 1 {
		t.Errorf("got %+v, want the oldest rejected", got)
	}
	s.now = s.now.AddDate(0, 0, 1)
	s.want("n", "0")
	s.restart("")
	s.send("key,at,n", ago(900))
	s.want("n", "900 3 0")
}

func TestColumnsAppearAndWidenWithoutLoss(t *testing.T) {
	s := newSite(t, "")
	s.send("key,at,price,code", "a,2026-03-01,3,17")
	s.send("key;at;Price;colour", "b;2026-03-01;2,5;red")
	s.send(`{"key": "c", "at": "2026-03-01", "price": 0.125, "sizes": ["S", "M"]}`)
	s.want("price", "3000 2500 125")
	s.want("colour", "- red -")
	s.want("sizes", "- - ['S','M']")

	s.restart("columns: {code: {type: string}}")
	s.send("key,at,code", "d,2026-03-01,A17")
	s.want("code", "17 - - A17")

	s.restart("columns: {price: {type: date}}")
	if _, err := s.Events(t.Context(), "s"); err == nil || !strings.Contains(err.Error(), `"price": earlier rows hold it as decimal`) {
		t.Errorf("got error %v, want a refusal of the new type", err)
	}
}

func TestAmbiguousDatesAreRefusedUntilTheStreamHasShownTheirOrder(t *testing.T) {
	s := newSite(t, "")
	const unclear = "key,at\na,01/03/2026 10:00"
	if _, err := s.Send(t.Context(), "s", Delivery{Body: strings.NewReader(unclear)}); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "format") {
		t.Errorf("got error %v, want one that names the setting", err)
	}
	s.send("key,at", "b,20/02/2026 10:00")
	s.send(unclear)
	s.want("at", fmt.Sprint(time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC).UnixMicro(), time.Date(2026, 2, 20, 10, 0, 0, 0, time.UTC).UnixMicro()))
}

func TestAChangedLookupHoldsForAllRowsAndABrokenOneIsPassedOver(t *testing.T) {
	s := newSite(t, "lookup: [{path: devices.csv, key: key}, {path: lines.csv, key: line}]")
	s.write("lines.csv", "line,site,power\n1,north,1.5\n2,south,2\n")
	for _, step := range []struct{ devices, want string }{
		{"key,line\na,2\na,1\n", "north -"},
		{"key,line\na,2\nb,1\nc,1\n", "south north"},
		{"key,line\na,1\nb,2,cut short\n", "south north"},
		{"nothing,useful\n1,2\n", "south north"},
	} {
		s.write("devices.csv", step.devices)
		s.streams[0].lookups.looked = time.Time{}
		s.send("key,at", "a,2026-03-01", "b,2026-03-01")
		s.want("site", step.want)
	}
	s.want("power", "20 15")
	if list, err := s.List(t.Context()); err != nil || !strings.Contains(list[0].Error, "devices.csv") {
		t.Errorf("got %+v, error %v; want the lookup's fault", list, err)
	}
}

func TestALookupMayBeParquet(t *testing.T) {
	s := newSite(t, "lookup: [{path: sites.parquet, key: key}]")
	var file string
	const rows = "SELECT 'a' AS key, 'north' AS site"
	path := filepath.Join(t.TempDir(), "sites.parquet")
	if err := s.streams[0].db.Exec(t.Context(), "INSERT INTO FUNCTION file('"+path+"', Parquet) "+rows); err != nil {
		t.Fatal(err)
	}
	if err := s.streams[0].db.Row(t.Context(), "SELECT file('"+path+"')", &file); err != nil {
		t.Fatal(err)
	}
	s.write("sites.parquet", file)
	s.send("key,at", "a,2026-03-01", "b,2026-03-01")
	s.want("site", "north -")
}

func TestSendersAtOnceEachGetTheirOwnReceipt(t *testing.T) {
	s := newSite(t, `checks: {even: "n in (0, 2, 4, 6, 8, 10, 12, 14)"}`)
	var senders sync.WaitGroup
	for n := range 16 {
		senders.Go(func() {
			at := "2026-03-01"
			if n == 15 {
				at = "01/03/2026"
			}
			receipt, err := s.Send(t.Context(), "s", Delivery{Body: strings.NewReader(fmt.Sprintf("key,at,n\nk%02d,%s,%d", n, at, n))})
			if (err != nil) != (n == 15) || err == nil && (receipt.Rejected != n%2 || receipt.Accepted != 1-n%2) {
				t.Errorf("sender %d got %+v, error %v", n, receipt, err)
			}
		})
	}
	senders.Wait()
	s.want("n", "0 2 4 6 8 10 12 14")
}

func TestKafkaRecordsCountOnceAndNoneBlocksTheRest(t *testing.T) {
	s := newSite(t, `time: ""`)
	s.now = time.Now()
	var all []kafka.Record
	for i, value := range []string{"{\n\"key\": \"a\",\n\"n\": 1\n}", `{"key": "a", "n": 1}`, `{"key": "a", "n": 1}`, "oops", "", `{"key": "b", "on": "01/03/2026"}`, `{"key": "c", "n": 3}`} {
		all = append(all, kafka.Record{Offset: int64(i), Time: s.now.Add(-time.Hour), Value: []byte(value)})
	}
	for _, delivered := range [][]kafka.Record{all[:2], all, all[1:]} {
		must(t, s.streams[0].consume(t.Context(), delivered))
	}
	s.want("n", "1 1 1 3")
	if page, err := s.Rejects(t.Context(), "s", "", 0, 10); err != nil || page.Count != 2 {
		t.Errorf("got %+v, error %v; want the two bad records", page, err)
	}
}
