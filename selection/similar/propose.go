package similar

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

const (
	// The most values in a list that a condition asks for, and in one that it rules out.
	mostWanted   = 8
	mostRuledOut = 3
	// mostWords of the examples' titles are tried.
	mostWords = 8
	wordCost  = 9 // nats: one word of some eight thousand
)

// contest finds the best condition on one feature, to add to a rule.
type contest struct {
	*feature
	name string // as a rule writes it

	// Samples of the examples, and of all products, that match the rule so far.
	ours, others cells
	drawn        int     // all examples that were read
	share        float64 // of the catalogue, that matches the rule so far

	best condition
}

// propose returns a condition with no text if there is none worth trying.
func (s *study) propose(f *feature, ours, others cells, share float64) condition {
	c := &contest{feature: f, name: rule.QuoteName(f.tag.Name), ours: ours, others: others, drawn: len(s.drawn), share: share}
	c.best = condition{of: f, merit: math.Inf(-1)}
	if f.onScale() {
		c.ranges(s.gen.Day)
	} else {
		c.sets()
	}
	if f.tag.Name == s.gen.Catalogue.Title {
		c.words()
	}
	c.best.cost, c.best.merit = c.best.cost+s.tagCost, c.best.merit-s.tagCost
	return c.best
}

// enter judges a condition by how many of each sample pass it.
func (c *contest) enter(ours, others int, cost float64, text func() string) {
	if 2*ours <= c.ours.len() || others == c.others.len() {
		return
	}
	share := c.share * float64(others+1) / float64(c.others.len()+1)
	if merit := evidence(ours, c.drawn, share) - cost; merit > c.best.merit {
		c.best = condition{of: c.feature, text: text(), cost: cost, merit: merit}
	}
}

// enterBoth enters a condition and its complement.
func (c *contest) enterBoth(ours, others int, cost float64, text, complement string) {
	c.enter(ours, others, cost, func() string { return text })
	c.enter(c.ours.len()-ours, c.others.len()-others, cost, func() string { return complement })
}

func (c *contest) presence(ours, others int) {
	const cost = 2 // it says little to a reader, so a test of the value wins a tie
	c.enterBoth(ours, others, cost, c.name+" is not missing", c.name+" is missing")
}

// tally counts the products that have each value, and those that have any.
func (c *contest) tally(sample cells) (counts []int, present int) {
	counts = make([]int, len(c.values))
	for _, items := range sample.items {
		present += min(len(items), 1)
		for _, id := range items {
			counts[id]++
		}
	}
	return counts, present
}

func (c *contest) sets() {
	ours, ourPresent := c.tally(c.ours)
	others, otherPresent := c.tally(c.others)
	if c.nearUnique {
		return
	}
	c.presence(ourPresent, otherPresent)
	var wanted, unwanted []int32
	for id, value := range c.values {
		switch flag, isFlag := value.Decode(c.tag).(bool); {
		case isFlag && flag:
			c.enterBoth(ours[id], others[id], 1, c.name, "not "+c.name)
		case isFlag:
			c.enter(ours[id], others[id], 1.5, func() string { return c.name + " = false" })
		case ours[id]*c.others.len() > others[id]*c.ours.len():
			wanted = append(wanted, int32(id))
		case others[id] > 0:
			unwanted = append(unwanted, int32(id))
		}
	}
	// A common value is likelier to be asked for than a rare one, and costs less.
	cost := func(id int32) float64 {
		byCount := float64(c.others.len()+1) / float64(others[id]+1)
		return 1 + math.Log(byCount*float64(len(wanted)+len(unwanted)))/2
	}
	surplus := func(id int32) int { return ours[id]*c.others.len() - others[id]*c.ours.len() }
	slices.SortStableFunc(wanted, func(a, b int32) int { return cmp.Compare(surplus(b), surplus(a)) })
	slices.SortStableFunc(unwanted, func(a, b int32) int { return cmp.Compare(surplus(a), surplus(b)) })
	c.prefixes(wanted[:min(len(wanted), mostWanted)], false, cost)
	unwanted = slices.DeleteFunc(unwanted, func(id int32) bool { return 20*ours[id] > c.ours.len() })
	c.prefixes(unwanted[:min(len(unwanted), mostRuledOut)], true, cost)
}

// prefixes enters the conditions that ask for, or rule out, the first of some values.
func (c *contest) prefixes(ids []int32, negated bool, costOf func(int32) float64) {
	// A product with a list may have several of them, and counts under the first.
	firsts := func(sample cells) []int {
		counts := make([]int, len(ids)+1)
		for _, items := range sample.items {
			first := len(ids)
			for _, id := range items {
				if at := slices.Index(ids[:first], id); at >= 0 {
					first = at
				}
			}
			counts[first]++
		}
		return counts
	}
	ourFirsts, otherFirsts := firsts(c.ours), firsts(c.others)
	ours, others, cost := 0, 0, 0.0
	for i, id := range ids {
		ours, others, cost = ours+ourFirsts[i], others+otherFirsts[i], cost+costOf(id)
		text := func() string { return c.spellSet(ids[:i+1], negated) }
		if negated {
			c.enter(c.ours.len()-ours, c.others.len()-others, cost+1, text)
		} else {
			c.enter(ours, others, cost, text)
		}
	}
}

func (c *contest) spellSet(ids []int32, negated bool) string {
	test := &rule.Test{Tag: c.tag.Name, Op: rule.OpIn, Negated: negated}
	for _, id := range ids {
		test.Values = append(test.Values, rule.Literal{Kind: rule.TextLiteral, Text: c.text(id)})
	}
	slices.SortFunc(test.Values, func(a, b rule.Literal) int { return strings.Compare(a.Text, b.Text) })
	switch {
	case c.tag.Type == tags.List:
		test.Op, test.Negated = map[bool]rule.Op{false: rule.OpHasAny, true: rule.OpHasNone}[negated], false
	case len(ids) == 1:
		test.Op, test.Negated = map[bool]rule.Op{false: rule.OpEqual, true: rule.OpNotEqual}[negated], false
	}
	return (&rule.Rule{Root: test}).String()
}

func (f *feature) text(id int32) string { return f.values[id].Decode(f.tag).(string) }

// words enters the words that the most examples have in their titles.
func (c *contest) words() {
	ours, others, uses := c.folded(c.ours), c.folded(c.others), map[string]int{}
	for _, title := range ours {
		words := strings.FieldsFunc(title, func(r rune) bool { return !unicode.IsLetter(r) })
		slices.Sort(words)
		for _, word := range slices.Compact(words) {
			if length := utf8.RuneCountInString(word); len(word) >= 3 && length <= 40 {
				uses[word]++
			}
		}
	}
	words := slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(uses[b]-uses[a], strings.Compare(a, b)) })
	for _, word := range words[:min(len(words), mostWords)] {
		holding := func(titles []string) (count int) {
			for _, title := range titles {
				if strings.Contains(title, word) {
					count++
				}
			}
			return count
		}
		if uses[word] > 1 { // a word of one product's alone describes nothing
			c.enter(holding(ours), holding(others), wordCost, func() string { return c.name + " contains " + rule.QuoteText(word) })
		}
	}
}

func (f *feature) folded(sample cells) (titles []string) {
	for _, items := range sample.items {
		for _, id := range items {
			titles = append(titles, tags.Fold(f.text(id)))
		}
	}
	return titles
}
