package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/web/api"
)

const (
	tick = 2 * time.Second
	// onShow is how many of the best sellers are seen, sold and repriced.
	onShow = 300
	// fad is how long the same few products draw half of the views.
	fad = 5 * time.Minute
	// viewsBack is how far back views are sent after a pause.
	viewsBack = time.Hour
)

// good is a product as it stands now.
type good struct {
	Key  string
	Tags struct {
		Stock     int
		ListPrice float64 `json:"list_price"`
		Clearance bool
	}
}

func (k *Keeper) bestSelling(ctx context.Context, rule string, limit int) ([]good, error) {
	var page struct{ Items []good }
	question := object{"rule": rule, "columns": []string{"stock", "list_price", "clearance"}, "sort": []string{"-units_7d", "-revenue_30d"}, "limit": limit}
	err := k.API.Ask(ctx, "/select", question, &page)
	return page.Items, err
}

// Trade keeps an open shop moving until ctx ends. It goes on after a failure,
// such as an edit to the config may cause, and tells of the first of a run of them.
func (k *Keeper) Trade(ctx context.Context) {
	ticks := time.NewTicker(tick)
	defer ticks.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		err := k.trade(ctx, time.Now())
		if err != nil && !failing && ctx.Err() == nil {
			k.Say("Part of the demo has stopped moving: %v", err)
		}
		failing = err != nil
	}
}

// trade keeps no stock of its own, so it goes on from whatever the user has set.
func (k *Keeper) trade(ctx context.Context, now time.Time) error {
	goods, err := k.bestSelling(ctx, "", onShow)
	if err != nil || len(goods) == 0 {
		return err
	}
	return errors.Join(k.update(ctx, sell(stream("sales", int(now.Unix())), goods)), k.sendViews(ctx, goods, now), k.sendReadings(ctx, now))
}

// catchUp sends what the streams have missed while no demo ran.
func (k *Keeper) catchUp(ctx context.Context, now time.Time) error {
	var list api.StreamList
	if err := k.API.Get(ctx, "/streams", &list); err != nil {
		return err
	}
	sent := map[string]*time.Time{"meters": &k.read, "views": &k.watched}
	for _, s := range list.Streams {
		if until := sent[s.Name]; until != nil && s.Latest != nil {
			*until = *s.Latest
		}
	}
	if err := k.trade(ctx, now); err != nil && ctx.Err() == nil {
		k.Say("Part of the demo will not move: %v", err)
	}
	return ctx.Err()
}

// sell returns a tick's changes: a few sales, now and then one that takes all
// there is, a delivery for what sold out about half a minute ago, and a new price.
func sell(r *rand.Rand, goods []good) (updates []live.Update) {
	set := func(g good, tag string, value any) {
		updates = append(updates, live.Update{Key: g.Key, Tags: object{tag: value}})
	}
	for _, g := range goods[:len(goods)/5] {
		if g.Tags.Stock <= 0 && r.IntN(15) == 0 {
			set(g, "stock", 6*(4+r.IntN(12)))
		}
	}
	for range 3 {
		// The rest get no deliveries here, so they never sell their last.
		if g := favour(r, goods); g.Tags.Stock > 1 {
			set(g, "stock", g.Tags.Stock-1)
		}
	}
	if r.IntN(3) == 0 {
		set(favour(r, goods[:1+len(goods)/6]), "stock", 0)
	}
	if g := favour(r, goods); !g.Tags.Clearance && g.Tags.ListPrice > 0 {
		set(g, "price", json.Number(cents(100*math.Ceil(g.Tags.ListPrice*favour(r, []float64{1, 0.9, 0.8}))-1).String()))
	}
	return updates
}

func (k *Keeper) update(ctx context.Context, updates []live.Update) error {
	if len(updates) == 0 {
		return nil
	}
	var result live.Result
	if err := k.API.Do(ctx, "/live", object{"updates": updates}, &result); err != nil || len(result.Rejected) == 0 {
		return err
	}
	return errors.New(result.Rejected[0].Reason)
}

// sendViews sends one for each second since the last.
func (k *Keeper) sendViews(ctx context.Context, goods []good, now time.Time) error {
	rows := bytes.NewBufferString("at,sku,visitor,channel,device\n")
	r := stream("views", int(now.Unix()))
	for second := max(k.watched.Unix(), now.Add(-viewsBack).Unix()) + 1; second <= now.Unix(); second++ {
		at, seen, v := time.Unix(second, 0).UTC(), favour(r, goods), newVisit(r)
		if r.IntN(2) == 0 {
			seen = goods[stream("fad", 8*int(at.Truncate(fad).Unix())+r.IntN(8)).IntN(len(goods))]
		}
		fmt.Fprintf(rows, "%s,%s,%s,%s,%s\n", at.Format(time.RFC3339), seen.Key, v.visitor, v.name, v.device)
	}
	return k.send(ctx, "views", rows.Bytes(), &k.watched, now)
}

// send delivers a table, unless it is only its heading, and notes the time up to which the stream then has its rows.
func (k *Keeper) send(ctx context.Context, stream string, table []byte, until *time.Time, now time.Time) error {
	if bytes.Count(table, []byte("\n")) < 2 {
		return nil
	}
	if err := k.API.Do(ctx, "/streams/"+stream+"/rows", client.File(table), nil); err != nil {
		return fmt.Errorf("send to the stream %s: %w", stream, err)
	}
	*until = now
	return nil
}
