package demo

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/assort-dev/assort/pool/proposals"
	"github.com/assort-dev/assort/tags"
)

const (
	promotion     = "big-sale"
	proposalsEach = 30
	proposalDays  = 21
)

// openPromotion leaves a pool with proposals in every state, of which the accepted are published.
func (k *Keeper) openPromotion(ctx context.Context, s setup, today tags.Date) error {
	terms, ok := s.Promotion["proposals"].(object)
	if !ok {
		return fmt.Errorf("%s has no terms for proposals", promotion)
	}
	terms["deadline"], s.Promotion["ends"] = (today + proposalDays).Start(time.UTC), (today + 2*proposalDays).Start(time.UTC)
	if err := k.API.Send(ctx, http.MethodPut, "/pools/"+promotion, s.Promotion, nil); err != nil {
		return err
	}
	for _, user := range s.Users {
		if user["role"] != "merchant" {
			continue
		}
		if err := k.propose(ctx, fmt.Sprint(user["name"])); err != nil {
			return err
		}
	}
	if err := k.review(ctx); err != nil {
		return err
	}
	return k.publish(ctx, promotion)
}

// propose offers a merchant's best sellers, some at too small a discount and some in too few units.
func (k *Keeper) propose(ctx context.Context, merchant string) error {
	goods, err := k.bestSelling(ctx, fmt.Sprintf("seller = '%s' and stock > 0 and not clearance", merchant), proposalsEach)
	if err != nil {
		return err
	}
	r := stream(merchant, 0)
	offers := make([]object, len(goods))
	for i, g := range goods {
		offers[i] = object{"key": g.Key, "fields": object{
			"promo_price": cents(100*math.Floor(g.Tags.ListPrice*(0.6+0.24*r.Float64())) - 1).String(), "units": 5 * (1 + r.IntN(20)),
		}}
	}
	return k.API.Do(ctx, "/invitations/"+promotion+"/proposals?merchant="+merchant, object{"proposals": offers}, nil)
}

// review decides on about half of what waits.
func (k *Keeper) review(ctx context.Context) error {
	const path = "/pools/" + promotion + "/proposals"
	var page proposals.ProposalPage
	if err := k.API.Get(ctx, path+"?limit=100", &page); err != nil {
		return err
	}
	reviews := map[string]*proposals.Review{"accept": {}, "reject": {Reason: "The sale has enough of this kind"}}
	verdicts := []string{"accept", "", "accept", "", "accept", "", "accept", "", "reject", ""}
	for i, p := range page.Proposals {
		if review := reviews[verdicts[i%len(verdicts)]]; review != nil && p.State == "pending" {
			review.IDs = append(review.IDs, p.ID)
		}
	}
	for verdict, review := range reviews {
		if len(review.IDs) == 0 {
			continue
		}
		if err := k.API.Do(ctx, path+"/"+verdict, review, nil); err != nil {
			return err
		}
	}
	return nil
}
