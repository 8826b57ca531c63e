package workload

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/tags"
)

const fewestConditions, mostConditions = 3, 8

// typeMix is how often each type is tested. Within a type, every tag is as likely.
var typeMix = []tags.Type{
	tags.Bool, tags.Bool, tags.Bool, tags.String, tags.String, tags.String,
	tags.Int, tags.Int, tags.Float, tags.Decimal, tags.Day, tags.List,
}

// Product is a product's tags by name, as encoding/json decodes them.
type Product = map[string]any

// Generator makes questions whose rules never repeat. Each rule is written
// around one sampled product, so it selects something, and takes its other
// values from other products, so they are as skewed as the catalogue's.
type Generator struct {
	random *rand.Rand
	sample []Product
	named  map[string]synthetic.Column
	byType map[tags.Type][]synthetic.Column // without the title
	used   map[string]bool                  // rules
}

// New returns a generator that the catalogue's seed and the sample fix.
func New(catalogue *synthetic.Catalogue, sample []Product) *Generator {
	g := &Generator{
		random: rand.New(rand.NewPCG(catalogue.Seed, 1)), sample: sample,
		named: map[string]synthetic.Column{}, byType: map[tags.Type][]synthetic.Column{}, used: map[string]bool{},
	}
	for _, c := range catalogue.Columns {
		if g.named[c.Name] = c; c.Name != synthetic.Title {
			g.byType[c.Type] = append(g.byType[c.Type], c)
		}
	}
	return g
}

// Questions returns n new questions of a kind.
func (g *Generator) Questions(kind Kind, n int) []Question {
	questions := make([]Question, 0, n)
	for len(questions) < n {
		q := Question{Kind: kind, Conditions: g.conditions(kind), Columns: g.columns(kind)}
		if !g.used[q.Rule()] {
			g.used[q.Rule()] = true
			questions = append(questions, q)
		}
	}
	return questions
}

// About returns a count with one condition, on the given tag.
func (g *Generator) About(c synthetic.Column) Question {
	return Question{Kind: Count, Conditions: []Condition{g.test(c, pick(g, g.sample))}}
}

func pick[T any](g *Generator, items []T) T { return items[g.random.IntN(len(items))] }

func (g *Generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func (g *Generator) conditions(kind Kind) []Condition {
	product, tested := pick(g, g.sample), map[string]bool{}
	var conditions []Condition
	add := func(c synthetic.Column) {
		if tested[c.Name] {
			return
		}
		tested[c.Name] = true
		condition := g.test(c, product)
		if other := pick(g, g.sample); g.oneIn(8) {
			condition = either(condition, g.test(g.column(other), other))
		}
		conditions = append(conditions, condition)
	}
	if kind == Text {
		conditions = append(conditions, g.test(g.named[synthetic.Title], product))
	}
	// People often start from the category tree.
	if g.oneIn(3) {
		add(g.named[pick(g, []string{synthetic.Department, synthetic.Category})])
	}
	for size := fewestConditions + g.random.IntN(mostConditions-fewestConditions+1); len(conditions) < size; {
		add(g.column(product))
	}
	return conditions
}

// column picks a tag to test. Most flags are unset and many tags missing, so it
// looks a few times for one that the product has.
func (g *Generator) column(product Product) (c synthetic.Column) {
	columns := g.byType[pick(g, typeMix)]
	for range 6 {
		if c = pick(g, columns); !isAbsent(product[c.Name]) && product[c.Name] != false {
			break
		}
	}
	return c
}

func isAbsent(v any) bool {
	items, isList := v.([]any)
	return v == nil || isList && len(items) == 0
}

// test returns a condition on the tag that the product meets.
func (g *Generator) test(c synthetic.Column, product Product) Condition {
	switch v := product[c.Name]; {
	case c.Name == synthetic.Title:
		return titleContains(g.partOf(v.(string)))
	case v == true:
		return isTrue(c)
	case c.Type == tags.Bool:
		return not(isTrue(c))
	case isAbsent(v):
		return isMissing(c)
	case c.Type == tags.String:
		return g.testEnum(c, v)
	case c.Type == tags.List:
		return g.testList(c, v.([]any))
	default:
		return g.testOrdered(c, v)
	}
}

// others returns up to n different values or list items of other products, none among own.
func (g *Generator) others(c synthetic.Column, n int, own ...any) []any {
	var values []any
	for try := 0; try < 10*n && len(values) < n; try++ {
		v := pick(g, g.sample)[c.Name]
		if isAbsent(v) {
			continue
		}
		if items, isList := v.([]any); isList {
			v = pick(g, items)
		}
		if !slices.Contains(own, v) && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

func (g *Generator) testEnum(c synthetic.Column, v any) Condition {
	switch others := g.others(c, 1+g.random.IntN(4), v); {
	case len(others) == 0 || g.oneIn(3):
		return equals(c, v)
	case g.oneIn(3):
		return not(among(c, others))
	default:
		return among(c, append(others, v))
	}
}

func (g *Generator) testList(c synthetic.Column, items []any) Condition {
	switch others := g.others(c, 1+g.random.IntN(3), items...); {
	case len(others) == 0 || g.oneIn(5):
		return hasAll(c, items[:min(2, len(items))])
	case g.oneIn(4):
		return not(hasAny(c, others))
	default:
		return hasAny(c, append(others, pick(g, items)))
	}
}

func (g *Generator) testOrdered(c synthetic.Column, v any) Condition {
	if text, isDate := v.(string); isDate && g.oneIn(2) {
		if date, err := tags.ParseDate(text); err == nil && date <= synthetic.Day {
			return within(c, int(synthetic.Day-date)+1+g.random.IntN(60))
		}
	}
	switch others := g.others(c, 2, v); {
	case len(others) == 0:
		return compares(c, ">=", v)
	case g.oneIn(3):
		others = append(others, v)
		return between(c, slices.MinFunc(others, order), slices.MaxFunc(others, order))
	case order(v, others[0]) < 0:
		return compares(c, pick(g, []string{"<", "<="}), others[0])
	default:
		return compares(c, pick(g, []string{">", ">="}), others[0])
	}
}

// order compares two numbers, or two dates.
func order(a, b any) int {
	if date, ok := a.(string); ok {
		return strings.Compare(date, b.(string))
	}
	return cmp.Compare(a.(float64), b.(float64))
}

// partOf returns what someone might type to find a title: a word, two, or a piece of one.
func (g *Generator) partOf(title string) string {
	words := strings.Fields(title)
	i := g.random.IntN(len(words))
	word := []rune(words[i])
	switch {
	case word[0] > 0x7f && len(word) > 2: // Chinese has no spaces
		start := g.random.IntN(len(word) - 1)
		return string(word[start:min(len(word), start+2+g.random.IntN(2))])
	case (len(word) < 3 || g.oneIn(4)) && i+1 < len(words):
		return words[i] + " " + words[i+1]
	case len(word) > 5 && g.oneIn(3):
		return string(word[:4])
	}
	return words[i]
}

func (g *Generator) columns(kind Kind) []string {
	var names []string
	add := func(c synthetic.Column) {
		if !slices.Contains(names, c.Name) {
			names = append(names, c.Name)
		}
	}
	switch kind {
	case Top:
		const shown = 5
		add(pick(g, g.byType[pick(g, []tags.Type{tags.Int, tags.Float, tags.Decimal})]))
		add(g.named[synthetic.Title])
		add(g.named[synthetic.Price])
		for len(names) < shown {
			add(pick(g, g.byType[pick(g, typeMix)]))
		}
	case Breakdown:
		groups, wanted := 1, 1+g.random.IntN(2)
		for try := 0; len(names) == 0 || len(names) < wanted && try < 20; try++ {
			if c := pick(g, g.byType[tags.String]); groups*(c.Values+1) <= MaxGroups {
				groups *= c.Values + 1 // one group is for the missing
				add(c)
			}
		}
	}
	return names
}
