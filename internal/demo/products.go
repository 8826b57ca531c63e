package demo

import (
	"cmp"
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

// The shop opens with about 12,000 products, and lists more every day.
const (
	rangeDays    = 720
	stylesPerDay = 7
)

//go:embed range.yaml
var rangeYAML []byte

type department struct {
	Name, Code string
	Merchant   string // who sells its budget and standard brands, if not the shop
	Outline    string
	Sizes      []string
	Returns    float64 // the usual share of orders that come back
	Colourless bool
	Brands     []string
	Categories []category
}

type category struct {
	Name               string
	Materials, Details []string
	Sizes              []string // in place of the department's
	Types              [][3]string
}

type tier struct {
	name                     string
	price, costShare, rating float64
}

var (
	tiers = []tier{{"Budget", 0.6, 0.62, 3.8}, {"Standard", 1, 0.5, 4.15}, {"Premium", 1.9, 0.38, 4.4}}
	lines = strings.Fields(`Aspen Harbour Everyday Classic Meadow Summit Studio Coastal Heritage Nomad Willow Metro Essential Ridge
		Solstice Haven Drift Ember Orchard Signature Cove Alder Juno Terra Breeze Canyon Fable Grove Lumen Marina Nova Prairie`)
	warehouses = []string{"Central", "East", "West", "South"}
)

type product struct {
	sku, title, department, category, kind string
	brand, tier, material, colours         string
	style, size, seller, image, warehouse  string
	price, listPrice, cost                 cents
	listed                                 tags.Date
	clearance                              bool

	quality    float64 // the rating that many reviews would settle on
	luck       float64 // how far its first review is from that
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

// invent returns what has been listed before day, oldest first. A later day only adds to it.
func invent(opened, day tags.Date) ([]product, error) {
	var departments []department
	if err := yaml.Unmarshal(rangeYAML, &departments); err != nil {
		return nil, fmt.Errorf("read the demo's range: %w", err)
	}
	r := stream("products", 0)
	var products []product
	number := 10_000
	for listed := opened - rangeDays; listed < day; listed++ {
		for range poisson(r, stylesPerDay) {
			number++
			variants, err := inventStyle(r, favour(r, departments), number, int(opened-listed))
			if err != nil {
				return nil, err
			}
			for _, p := range variants {
				p.listed = listed
				products = append(products, p)
			}
		}
	}
	return products, nil
}

// inventStyle returns a style's sizes, or the one product of a style that has none.
func inventStyle(r *rand.Rand, d department, number, age int) ([]product, error) {
	c := favour(r, d.Categories)
	kind := favour(r, c.Types)
	usualPrice, err := strconv.ParseFloat(kind[2], 64)
	if err != nil {
		return nil, fmt.Errorf("read the price of %s in the demo's range: %w", kind[0], err)
	}
	brand := r.IntN(len(d.Brands))
	level := (2*brand + 1) * len(tiers) / (2 * len(d.Brands))
	t, style, shades := tiers[level], fmt.Sprintf("%s-%d", d.Code, number), someColours(r)
	p := product{
		sku: style, style: style, department: d.Name, category: c.Name, kind: kind[0], seller: "shop",
		brand: d.Brands[brand], tier: t.name, material: favour(r, c.Materials), warehouse: favour(r, warehouses),
		clearance: r.Float64() < float64(age-120)/3000, image: picture(d.Outline, shades[0]),
		quality: min(4.9, t.rating+0.4*r.NormFloat64()), luck: 0.6 * r.NormFloat64(),
	}
	name := strings.Fields(strings.Join([]string{p.brand, lines[r.IntN(len(lines))], p.material, kind[1]}, " "))
	p.title = strings.Join(name, " ") + ", " + favour(r, c.Details)
	if level < len(tiers)-1 {
		p.seller = cmp.Or(d.Merchant, p.seller)
	}
	if !d.Colourless {
		p.colours = strings.Join(shades, "|")
	}
	p.setPrices(r, usualPrice*t.price, t.costShare)
	p.setDemand(r, d.Returns)

	sizes := c.Sizes
	if sizes == nil {
		sizes = d.Sizes
	}
	variants := slices.Repeat([]product{p}, max(1, len(sizes)))
	for i, size := range sizes {
		v := &variants[i]
		v.sku, v.title, v.size, v.views = style+"-"+size, p.title+", "+size, size, 0.7*p.views*vary(r, 0.3)
	}
	return variants, nil
}

func someColours(r *rand.Rand) []string {
	var chosen []string
	for range favour(r, []int{1, 2, 3, 4}) {
		if colour := favour(r, colours).name; !slices.Contains(chosen, colour) {
			chosen = append(chosen, colour)
		}
	}
	return chosen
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
	p.views = min(0.28*vary(r, 1.4)*appeal, 60)
	p.conversion = min(0.25, 0.045*vary(r, 0.4)*appeal*math.Pow(5000/float64(p.price), 0.3)*float64(p.listPrice)/float64(p.price))
	p.returns = usualReturns / (appeal * appeal)
}

func (s shop) writeProducts() error {
	rows := [][]string{strings.Fields("sku title department category product_type brand brand_tier price list_price cost colours material listed clearance style size seller image")}
	for _, p := range s.products {
		rows = append(rows, []string{
			p.sku, p.title, p.department, p.category, p.kind, p.brand, p.tier, p.price.String(), p.listPrice.String(),
			p.cost.String(), p.colours, p.material, p.listed.String(), strconv.FormatBool(p.clearance), p.style, p.size, p.seller, p.image,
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
	return s.writeFile(reviewsFile, func(w io.Writer) error {
		for i, p := range s.products {
			if count := int(0.7 * p.views * p.conversion * float64(s.day-p.listed)); count > 0 {
				rating := max(1, min(5, p.quality+p.luck/math.Sqrt(float64(count))))
				fmt.Fprintf(w, `{"sku": %q, "rating": %.1f, "review_count": %d}`+"\n", p.sku, rating, count)
			}
			if i == 6000 {
				fmt.Fprintln(w, `{"sku": "EL-99002", "rating": 4.`) // cut off, for the report of rejects
			}
		}
		return nil
	})
}
