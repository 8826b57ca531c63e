package demo

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/assort-dev/assort/tags"
)

const (
	// tradeDays is how far back a new shop's exports go: with its history, two months to compare.
	tradeDays     = 46
	customerCount = 8_000
	visitorCount  = 60_000
	visitsPerDay  = 2_500
	secondsPerDay = 86_400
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

// channels bring the visitors, the busiest first. Some bring keener buyers.
var channels = []channel{{"search", 1}, {"direct", 1.2}, {"social", 0.5}, {"ads", 0.8}, {"email", 1.9}}

type channel struct {
	name     string
	keenness float64
}

// visit is one visitor's time in the shop.
type visit struct {
	channel
	visitor, device string
	second          int
}

// newVisit leans toward the evening, and toward visitors who come often.
func newVisit(r *rand.Rand) visit {
	return visit{
		channel: favour(r, channels), device: favour(r, []string{"phone", "phone", "desktop", "tablet"}),
		visitor: fmt.Sprint("V", 100_001+int(visitorCount*math.Pow(r.Float64(), 2.5))),
		second:  int(secondsPerDay * math.Pow(r.Float64(), 0.6)),
	}
}

type order struct {
	*product
	second, customer, quantity int
	returned                   bool
}

// writeTrade exports each day's traffic, and the orders that came of it. A day
// that is there already stays, so a build reads only the new ones.
func (s shop) writeTrade() error {
	for day := s.day - tradeDays; day < s.day; day++ {
		ordersFile := filepath.Join(ordersFolder, day.String()+".csv")
		if _, err := os.Stat(filepath.Join(s.dir, ordersFile)); err == nil {
			continue
		}
		var orders []order
		err := s.writeFile(filepath.Join(trafficFolder, day.String()+".tsv.gz"), func(w io.Writer) error {
			orders = s.browse(w, day)
			return nil
		})
		if err == nil {
			err = s.writeFile(ordersFile, func(w io.Writer) error { writeOrders(w, day, orders); return nil })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// browse writes one day's traffic, and returns its orders.
func (s shop) browse(traffic io.Writer, day tags.Date) []order {
	r, busy := stream("trade", int(day)), rhythm[day.Start(time.UTC).Weekday()]
	visits := make([]visit, int(busy*visitsPerDay))
	rows := make([]string, len(visits)) // how each visit's rows begin
	for i := range visits {
		v := newVisit(r)
		visits[i], rows[i] = v, fmt.Sprintf("%s\t%s\t%s\t%s\t", moment(day, v.second), v.visitor, v.name, v.device)
	}
	fmt.Fprintln(traffic, "at\tvisitor\tchannel\tdevice\tsku\tevent\tamount")
	var orders []order
	for i := range s.products {
		p := &s.products[i]
		if day < p.listed {
			break
		}
		novelty := 1 + 20/float64(10+day-p.listed)
		for range poisson(r, p.views*busy*novelty) {
			v := r.IntN(len(visits))
			fmt.Fprint(traffic, rows[v], p.sku, "\tview\t\n")
			luck := r.Float64() / visits[v].keenness
			if luck < 2.5*p.conversion {
				fmt.Fprint(traffic, rows[v], p.sku, "\tcart\t\n")
			}
			if luck < p.conversion {
				o := p.order(r, visits[v].second)
				orders = append(orders, o)
				fmt.Fprint(traffic, rows[v], p.sku, "\tbuy\t", o.amount().String(), "\n")
			}
		}
	}
	return orders
}

// order gives a dearer product an earlier customer's number, so VIPs buy dear things and students cheap ones.
func (p *product) order(r *rand.Rand, second int) order {
	o := order{
		product: p, quantity: 1, returned: r.Float64() < p.returns, second: second,
		customer: int(customerCount * math.Pow(r.Float64(), 0.8+min(float64(p.price)/9000, 2))),
	}
	if p.price < 4000 {
		o.quantity += poisson(r, 0.35)
	}
	return o
}

func (o order) amount() cents { return o.price * cents(o.quantity) }

func moment(day tags.Date, second int) string {
	return day.Start(time.UTC).Add(time.Duration(second) * time.Second).Format(time.DateTime)
}

func writeOrders(w io.Writer, day tags.Date, orders []order) {
	slices.SortStableFunc(orders, func(a, b order) int { return cmp.Compare(a.second, b.second) })
	fmt.Fprintln(w, "order_id,ordered_at,sku,customer_id,quantity,amount,returned")
	for i, o := range orders {
		quantity := fmt.Sprint(o.quantity)
		if day%15 == 0 && i == len(orders)/2 {
			quantity = "one" // for the report of rejects
		}
		fmt.Fprintf(w, "%d%04d,%s,%s,%s,%s,%s,%t\n", int(day), i, moment(day, o.second), o.sku, customerID(o.customer), quantity, o.amount(), o.returned)
	}
}

// writeStock runs each product's stock down from a delivery that fits its
// sales. Some deliveries fall short, and clearance lines are overstocked.
func (s shop) writeStock() error {
	day := s.day - 1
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
	return s.writeFile(filepath.Join(folder, "_SUCCESS"), func(io.Writer) error { return nil })
}

// poisson counts the arrivals in a time in which mean of them are expected.
func poisson(r *rand.Rand, mean float64) int {
	count := 0
	for elapsed := r.ExpFloat64(); elapsed < mean; elapsed += r.ExpFloat64() {
		count++
	}
	return count
}
