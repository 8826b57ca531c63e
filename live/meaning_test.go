package live

import (
	"testing"
	"time"
)

const liveStock = "tags: {stock: {type: int, live: true}}"

func TestTheNewestTimeWinsAndThenTheLaterArrival(t *testing.T) {
	s := newShop(t, Config{})
	s.build("2026-03-01", liveStock, "products.csv", "sku,stock\na,5\nb,5\nc,5\nd,5\n")
	changed := s.Changed()
	s.send(1, 1, update("a", "2026-03-01T12:00:00Z", `"stock": 0`), update("a", "2026-03-01T11:00:00Z", `"stock": 3`))
	<-changed
	s.send(2, 0, update("b", "2026-03-01T12:00:00Z", `"stock": 1`), update("b", "2026-03-01 07:00:00", `"STOCK": 2`))
	s.send(1, 0, update(" c ", "", `"stock": null`))
	s.send(0, 1, update("c", "2026-03-01T12:00:00Z", `"stock": 9`))
	s.want("stock", values{"a": "0", "b": "2", "d": "5"})
}

func TestAnUndatedUpdateWinsThoughTheClockWentBack(t *testing.T) {
	s := newShop(t, Config{})
	s.build("2026-03-01", liveStock, "products.csv", "sku\na\n")
	s.send(1, 0, update("a", "", `"stock": 1`))
	s.now = func() time.Time { return time.Now().Add(-time.Hour) }
	s.send(1, 0, update("a", "", `"stock": 2`))
	s.want("stock", values{"a": "2"})

	successor := s.another()
	successor.now = func() time.Time { return time.Now().Add(-time.Minute) }
	successor.send(1, 0, update("a", "", `"stock": 3`))
	successor.want("stock", values{"a": "3"})
}

func TestAFileCountsAsOfTheDayBeforeItWasFirstRead(t *testing.T) {
	const config = "sources: [{name: stock, path: stock, key: sku}]\n" + liveStock
	s := newShop(t, Config{})
	s.build("2026-03-02", config, "products.csv", "sku\na\nb\nc\nd\n", "stock/1.csv", "sku,stock\na,5\nb,5\nc,5\n", "stock/2.csv", "sku,stock\nd,5\n")
	s.send(0, 1, update("a", "2026-02-28T23:59:59", `"stock": 1`))
	s.send(3, 0, update("b", "2026-03-01T00:00:00", `"stock": 1`), update("c", "2026-03-08T00:00:00", `"stock": 1`), update("d", "2026-03-02", `"stock": 1`))

	s.build("2026-03-09", config, "stock/1.csv", "sku,stock\na,5\nb,5\nc,5\n")
	s.want("stock", values{"a": "5", "b": "1", "c": "1", "d": "1"})
	pinned := s.gen

	// The file is as old as c's update, and came later. The other file is unchanged.
	s.build("2026-03-09", config, "stock/1.csv", "sku,stock\na,6\nb,6\nc,6\n")
	s.want("stock", values{"a": "6", "b": "6", "c": "6", "d": "1"})
	s.send(1, 0, update("a", "", `"stock": 7`))
	s.gen = pinned
	s.want("stock", values{"a": "7", "b": "1", "c": "1", "d": "1"})
}

func TestARowCountsAsOfItsTimeAndADefaultNever(t *testing.T) {
	const config = `
sources:
  - {name: stock, path: stock.csv, key: sku, time: at, drop: [at], columns: {held: {default: 0, live: true}}}
  - {name: sales, path: sales.csv, key: sku, time: day, features: {sold: {fn: count}}}
tags: {stock: {live: true, default: 0}, sold: {live: true}}`
	s := newShop(t, Config{})
	s.build("2026-03-05", config, "products.csv", "sku\na\nb\nc\nd\n",
		"stock.csv", "sku,at,stock,held\na,2026-03-01 09:00,5,5\nb,2026-03-01 11:00,5,5\nc,2026-03-01 11:00,,\n",
		"sales.csv", "sku,day\na,2026-03-01\nb,2026-03-02\nc,2026-03-09\n")
	for _, key := range []string{"a", "c", "d"} {
		s.send(1, 0, update(key, "2026-03-01T10:00:00", `"stock": 1, "held": 1, "sold": 9`))
	}
	s.send(0, 1, update("b", "2026-03-01T10:00:00", `"stock": 1, "held": 1, "sold": 9`))
	s.want("stock", values{"a": "1", "b": "5", "c": "1", "d": "1"})
	s.want("held", values{"a": "1", "b": "5", "c": "1", "d": "1"})
	s.want("sold", values{"a": "9", "b": "1", "c": "9", "d": "9"})
	s.send(1, 0, update("d", "", `"stock": null`))
	s.want("stock", values{"a": "1", "b": "5", "c": "1"})
}

func TestALookupIsDatedByItsOwnFile(t *testing.T) {
	const config = "sources: [{name: s, path: s.csv, key: sku, lookup: [{path: makers.csv, key: maker}]}]\ntags: {risk: {live: true}}"
	s := newShop(t, Config{})
	s.build("2026-03-01", config, "products.csv", "sku\na\n", "s.csv", "sku,maker\na,m\n", "makers.csv", "maker,risk\nm,low\n")
	s.send(1, 0, update("a", "2026-03-01", `"risk": "high"`))
	s.build("2026-03-05", config, "s.csv", "sku,maker\na,m\nb,m\n")
	s.want("risk", values{"a": "high"})
	s.build("2026-03-05", config, "makers.csv", "maker,risk\nm,medium\n")
	s.want("risk", values{"a": "medium"})
}

func TestUpdatesWaitForTheirProductWithinABound(t *testing.T) {
	s := newShop(t, Config{MaxWaiting: 2})
	s.build("2026-03-01", liveStock, "products.csv", "sku\na\n")
	s.send(2, 0, update("old", "", `"stock": 1`), update("a", "", `"stock": 1`))
	s.now = func() time.Time { return time.Now().AddDate(0, 0, waitingDays+1) }
	s.send(2, 0, update("b", "", `"stock": 1`), update("b", "", `"stock": 2`))
	s.rejects(update("c", "", `"stock": 3`), "2 such keys already wait")

	s.must(s.maintain(t.Context(), true))
	s.send(1, 0, update("c", "", `"stock": 3`))
	s.must(s.compact(t.Context()))
	s.build("2026-03-02", liveStock, "products.csv", "sku\na\nb\nc\nold\n")
	s.want("stock", values{"a": "1", "b": "2", "c": "3"})
	if status, err := s.Status(t.Context()); err != nil || status.Waiting != 0 || status.Values != 3 || status.Rejected != 1 {
		t.Errorf("the status is %+v, %v", status, err)
	}
}

func TestUpdatesOutliveAChangeOfTypeOrOfLiveness(t *testing.T) {
	s := newShop(t, Config{})
	retype := func(settings string) {
		s.build("2026-03-01", "tags: {x: "+settings+"}", "products.csv", "sku,x\na,1\nb,1\n")
	}
	retype("{type: decimal, live: true}")
	s.send(2, 0, update("a", "", `"x": 2.5`), update("b", "", `"x": 3`))
	retype("{type: int, live: true}")
	s.want("x", values{"a": "1", "b": "3"})
	retype("{type: string, live: true}")
	s.want("x", values{"a": "1", "b": "1"})
	retype("{type: int}")
	s.want("x", values{"a": "1", "b": "1"})
	s.rejects(update("a", "", `"x": 1`), "x is not a live tag")
	retype("{type: float, live: true}")
	s.want("x", values{"a": "2.5", "b": "3"})
	s.send(1, 0, update("a", "", `"x": 0.1`))
	retype("{type: decimal, live: true}")
	s.want("x", values{"a": "0.1", "b": "3"})
}

func TestARegionalTagIsLiveByItsStemOrByItself(t *testing.T) {
	const config = `
sources: [{name: regional, path: regions.csv, key: sku, per: region, time: at, drop: [at]}]
tags: {stock: {live: true}, price.east: {live: true}, worth: {formula: stock * price}}`
	s := newShop(t, Config{})
	s.build("2026-03-05", config, "products.csv", "sku\na\n", "regions.csv", "sku,region,at,stock,price\na,east,2026-03-01,1,2.5\na,west,2026-03-03,1,3.5\n")
	s.send(1, 1, update("a", "2026-03-02", `"stock.east": 4, "price.east": 0.125`), update("a", "2026-03-02", `"stock.west": 4`))
	s.rejects(update("a", "", `"price.west": 1`), "not a live tag")
	s.want("worth.east", values{"a": "0.5"})
	s.want("worth.west", values{"a": "3.5"})
}
