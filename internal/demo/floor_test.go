package demo

import (
	"strconv"
	"testing"
)

func TestProductsKeepSellingOutAndComingBack(t *testing.T) {
	goods := make([]good, onShow)
	for i := range goods {
		goods[i].Key, goods[i].Tags.Stock = strconv.Itoa(i), 20
	}
	out, mostOut, returns := 0, 0, 0
	for tick := range 5000 {
		for _, update := range sell(stream("sales", tick), goods) {
			i, err := strconv.Atoi(update.Key)
			must(t, err)
			stock, ok := update.Tags["stock"].(int)
			switch had := goods[i].Tags.Stock; {
			case !ok:
				continue
			case stock <= 0 && had > 0:
				out++
			case stock > 0 && had <= 0:
				out, returns = out-1, returns+1
			}
			goods[i].Tags.Stock, mostOut = stock, max(mostOut, out)
		}
	}
	if returns < 500 || mostOut > 20 {
		t.Errorf("%d came back, and up to %d were sold out at once", returns, mostOut)
	}
}
