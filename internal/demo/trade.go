package demo

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"github.com/assort-dev/assort/tags"
)

const (
	tradeDays     = 90
	stockDays     = 14
	customerCount = 30_000
)

// rhythm is how busy each weekday is, from Sunday.
var rhythm = [7]float64{1.3, 1, 0.88, 0.85, 0.9, 0.95, 1.12}

// segments divide the customers by number: each ends at its share of them.
var segments = []struct {
	name string
	end  float64
}{{"VIP", 0.05}, {"Regular", 0.45}, {"Family", 0.65}, {"Occasional", 0.85}, {"Student", 1}}

func customerID(n int) string { return fmt.Sprint("C", 100_001+n) }

func (s shop) writeCustomers() error {
	r := stream("customers", 0)
	return s.writeFile(customersFile, func(w io.Writer) error {
		fmt.Fprintln(w, "customer_id,segment,region")
		n := 0
		for _, segment := range segments {
			for ; n < int(segment.end*customerCount); n++ {
				fmt.Fprintf(w, "%s,%s,%s\n", customerID(n), segment.name, favour(r, warehouses))
			}
		}
		return nil
	})
}

type order struct {
	*product
	second, customer, quantity int
	returned                   bool
}

// writeTrade writes traffic and the orders that come of it.
func (s shop) writeTrade() error {
	return s.writeFile(trafficFile, func(traffic io.Writer) error {
		return s.writeFile(ordersFile, func(orders io.Writer) error {
			fmt.Fprintln(traffic, "date\tsku\tviews\tcarts")
			fmt.Fprintln(orders, "order_id,ordered_at,sku,customer_id,quantity,amount,returned")
			for day := s.day - tradeDays; day < s.day; day++ {
				writeOrders(orders, day, s.visit(traffic, day))
			}
			return nil
		})
	})
}

// visit writes one day's traffic, and returns its orders.
func (s shop) visit(traffic io.Writer, day tags.Date) []order {
	r, date, busy := stream("trade", int(day)), day.String(), rhythm[day.Start(time.UTC).Weekday()]
	var orders []order
	for i := range s.products {
		p := &s.products[i]
		if day < p.listed {
			continue
		}
		novelty := 1 + 10/float64(10+day-p.listed)
		views := poisson(r, p.views*busy*novelty)
		if views == 0 {
			continue
		}
		carts := 0
		for range views {
			luck := r.Float64()
			if luck < 3*p.conversion {
				carts++
			}
			if luck < p.conversion {
				orders = append(orders, p.order(r))
			}
		}
		fmt.Fprintf(traffic, "%s\t%s\t%d\t%d\n", date, p.sku, views, carts)
	}
	return orders
}

// order leans toward the evening. The dearer the product, the earlier its
// customer's number, so VIPs buy dear things and students cheap ones.
func (p *product) order(r *rand.Rand) order {
	const secondsPerDay = 86_400
	o := order{
		product: p, quantity: 1, returned: r.Float64() < p.returns,
		second:   int(secondsPerDay * math.Pow(r.Float64(), 0.6)),
		customer: int(customerCount * math.Pow(r.Float64(), 0.8+min(float64(p.price)/9000, 2))),
	}
	if p.price < 4000 {
		o.quantity += poisson(r, 0.35)
	}
	return o
}

func writeOrders(w io.Writer, day tags.Date, orders []order) {
	slices.SortStableFunc(orders, func(a, b order) int { return cmp.Compare(a.second, b.second) })
	for i, o := range orders {
		at := day.Start(time.UTC).Add(time.Duration(o.second) * time.Second).Format(time.DateTime)
		quantity := fmt.Sprint(o.quantity)
		if day%15 == 0 && i == len(orders)/2 {
			quantity = "one" // for the report of rejects
		}
		fmt.Fprintf(w, "%d%04d,%s,%s,%s,%s,%s,%t\n", int(day), i, at, o.sku, customerID(o.customer), quantity, o.price*cents(o.quantity), o.returned)
	}
}

// writeStock runs each product's stock down from a delivery that fits its
// sales. Some deliveries fall short, and clearance lines are overstocked.
func (s shop) writeStock() error {
	for day := s.day - stockDays; day < s.day; day++ {
		folder := filepath.Join(stockFolder, "dt="+day.String())
		err := s.writeFile(filepath.Join(folder, "part-00000.csv"), func(w io.Writer) error {
			fmt.Fprintln(w, "sku,stock,on_order,warehouse")
			r := stream("stock", 0) // the same every day, so that stock moves smoothly
			for _, p := range s.products {
				cycle := 28 + r.IntN(35)
				spent := float64((int(day)+r.IntN(cycle))%cycle) / float64(cycle)
				delivery := 6*vary(r, 0.6) + 1.3*p.views*p.conversion*float64(cycle)
				stock, onOrder := max(0, delivery*(1-spent*1.1*vary(r, 0.15))), 0
				if p.clearance {
					stock += delivery
				} else if spent > 0.7 {
					onOrder = 6 * int(math.Ceil(delivery/6))
				}
				fmt.Fprintf(w, "%s,%.0f,%d,%s\n", p.sku, math.Ceil(stock), onOrder, p.warehouse)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := s.writeFile(filepath.Join(folder, "_SUCCESS"), func(io.Writer) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// poisson counts the arrivals in a time in which mean of them are expected.
func poisson(r *rand.Rand, mean float64) int {
	count := 0
	for elapsed := r.ExpFloat64(); elapsed < mean; elapsed += r.ExpFloat64() {
		count++
	}
	return count
}
