package demo

import (
	_ "embed"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/assort-dev/assort/tags"
)

const productCount = 20_000

//go:embed range.yaml
var rangeYAML []byte

type department struct {
	Name, Code string
	Returns    float64 // the usual share of orders that come back
	Colourless bool
	Brands     []string
	Categories []category
}

type category struct {
	Name               string
	Materials, Details []string
	Types              [][3]string
}

type tier struct {
	name                     string
	price, costShare, rating float64
}

var (
	tiers   = []tier{{"Budget", 0.6, 0.62, 3.8}, {"Standard", 1, 0.5, 4.15}, {"Premium", 1.9, 0.38, 4.4}}
	colours = strings.Fields("black white grey navy beige blue green brown red olive pink cream rust yellow teal purple")
	lines   = strings.Fields(`Aspen Harbour Everyday Classic Meadow Summit Studio Coastal Heritage Nomad Willow Metro Essential Ridge
		Solstice Haven Drift Ember Orchard Signature Cove Alder Juno Terra Breeze Canyon Fable Grove Lumen Marina Nova Prairie`)
	warehouses = []string{"Central", "East", "West", "South"}
)

type product struct {
	sku, title, department, category, kind string
	brand, tier, material, colours         string
	warehouse                              string
	price, listPrice, cost                 cents
	listed                                 tags.Date
	clearance                              bool

	quality    float64 // the rating that many reviews would settle on
	views      float64 // on a usual day
	conversion float64 // orders per view
	returns    float64 // the share of orders that come back
}

type cents int

func (c cents) String() string { return fmt.Sprintf("%d.%02d", c/100, c%100) }

// stream returns the random numbers for one purpose, and for one day or product.
func stream(purpose string, of int) *rand.Rand {
	var seed [32]byte
	copy(seed[:], purpose+strconv.Itoa(of))
	return rand.New(rand.NewChaCha8(seed))
}

// favour picks early items more often than late ones.
func favour[T any](r *rand.Rand, items []T) (item T) {
	if len(items) == 0 {
		return item
	}
	return items[int(float64(len(items))*math.Pow(r.Float64(), 1.6))]
}

// vary returns a factor around 1, with a long tail above.
func vary(r *rand.Rand, spread float64) float64 { return math.Exp(spread * r.NormFloat64()) }

// invent returns the same products whatever the day; only their listing dates move with it.
func invent(day tags.Date) ([]product, error) {
	var departments []department
	if err := yaml.Unmarshal(rangeYAML, &departments); err != nil {
		return nil, fmt.Errorf("read the demo's range: %w", err)
	}
	r := stream("products", 0)
	products := make([]product, productCount)
	for i := range products {
		d := favour(r, departments)
		c := favour(r, d.Categories)
		kind := favour(r, c.Types)
		usualPrice, err := strconv.ParseFloat(kind[2], 64)
		if err != nil {
			return nil, fmt.Errorf("read the price of %s in the demo's range: %w", kind[0], err)
		}
		brand := r.IntN(len(d.Brands))
		t := tiers[(2*brand+1)*len(tiers)/(2*len(d.Brands))]
		age := 1 + int(1100*math.Pow(r.Float64(), 1.3))
		p := product{
			sku: fmt.Sprintf("%s-%d", d.Code, 10_001+i), department: d.Name, category: c.Name, kind: kind[0],
			brand: d.Brands[brand], tier: t.name, material: favour(r, c.Materials), warehouse: favour(r, warehouses),
			listed: day - tags.Date(age), clearance: r.Float64() < float64(age-120)/4000,
			quality: min(4.9, t.rating+0.4*r.NormFloat64()),
		}
		name := strings.Fields(strings.Join([]string{p.brand, lines[r.IntN(len(lines))], p.material, kind[1]}, " "))
		p.title = strings.Join(name, " ") + ", " + favour(r, c.Details)
		if !d.Colourless {
			p.colours = someColours(r)
		}
		p.setPrices(r, usualPrice*t.price, t.costShare)
		p.setDemand(r, d.Returns)
		products[i] = p
	}
	return products, nil
}

func someColours(r *rand.Rand) string {
	var chosen []string
	for range favour(r, []int{1, 2, 3, 4}) {
		if colour := favour(r, colours); !slices.Contains(chosen, colour) {
			chosen = append(chosen, colour)
		}
	}
	return strings.Join(chosen, "|")
}

func (p *product) setPrices(r *rand.Rand, usual, costShare float64) {
	ticket := func(dollars float64) cents { return cents(math.Ceil(dollars))*100 - 1 }
	dollars := usual * vary(r, 0.22)
	p.listPrice, p.price = ticket(dollars), ticket(dollars)
	p.cost = cents(100 * dollars * costShare * vary(r, 0.1))
	if p.clearance {
		p.price = ticket(dollars * (0.5 + 0.2*r.Float64()))
	} else if r.IntN(8) == 0 {
		p.price = ticket(dollars * (0.75 + 0.15*r.Float64()))
	}
}

// setDemand makes a few products far more seen than the rest. Good, cheap and
// reduced ones sell better, and poor ones come back.
func (p *product) setDemand(r *rand.Rand, usualReturns float64) {
	appeal := math.Exp(0.6 * (p.quality - 4.1))
	p.views = min(0.6*vary(r, 1.5)*appeal, 250)
	p.conversion = min(0.25, 0.03*vary(r, 0.4)*appeal*math.Pow(5000/float64(p.price), 0.3)*float64(p.listPrice)/float64(p.price))
	p.returns = usualReturns / (appeal * appeal)
}

func (s shop) writeProducts() error {
	rows := [][]string{strings.Fields("sku title department category product_type brand brand_tier price list_price cost colours material listed clearance")}
	for _, p := range s.products {
		rows = append(rows, []string{
			p.sku, p.title, p.department, p.category, p.kind, p.brand, p.tier, p.price.String(), p.listPrice.String(),
			p.cost.String(), p.colours, p.material, p.listed.String(), strconv.FormatBool(p.clearance),
		})
	}
	// Three rows for the report of rejects: no key, a word for a price, and a repeat.
	keyless, unpriced := slices.Clone(rows[310]), slices.Clone(rows[4200])
	keyless[0] = ""
	unpriced[0], unpriced[7] = "HO-99001", "ask in store"
	rows = slices.Insert(rows, 7777, keyless, unpriced, rows[9000])
	return s.writeFile(productsFile, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}

// writeReviews gives more reviews to what has sold more, and a rating nearer its true quality.
func (s shop) writeReviews() error {
	r := stream("reviews", 0)
	return s.writeFile(reviewsFile, func(w io.Writer) error {
		for i, p := range s.products {
			if count := poisson(r, 0.4*p.views*p.conversion*float64(s.day-p.listed)); count > 0 {
				rating := max(1, min(5, p.quality+0.6*r.NormFloat64()/math.Sqrt(float64(count))))
				fmt.Fprintf(w, `{"sku": %q, "rating": %.1f, "review_count": %d}`+"\n", p.sku, rating, count)
			}
			if i == productCount/2 {
				fmt.Fprintln(w, `{"sku": "EL-99002", "rating": 4.`) // cut off, for the report of rejects
			}
		}
		return nil
	})
}
