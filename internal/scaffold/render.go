package scaffold

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assort-dev/assort/rule"
)

// These start the comments that the user must act on, and should know of.
const questionMark, noteMark = "TO DECIDE: ", "NOTE: "

var (
	plainScalar = regexp.MustCompile(`^(\.\./)*[\pL_][\pL\pN_./=-]*$`)
	yamlWord    = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`)
	reference   = regexp.MustCompile(`\$\{[A-Za-z_]\w*\}`)
)

// scalar spells text so that the config reads it back as it is. YAML has all
// of Go's escapes, and a doubled $ keeps ${NAME} from reading the environment.
func scalar(text string) string {
	if plainScalar.MatchString(text) && !yamlWord.MatchString(text) {
		return text
	}
	return strconv.Quote(reference.ReplaceAllString(text, "$$$0"))
}

func namesOf(columns []*column) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

func nameList(names []string) string {
	scalars := make([]string, len(names))
	for i, name := range names {
		scalars[i] = scalar(name)
	}
	return "[" + strings.Join(scalars, ", ") + "]"
}

// draft is YAML being written. Its methods take the depth of indentation.
type draft struct{ strings.Builder }

func (d *draft) line(depth int, format string, args ...any) {
	fmt.Fprintf(d, "%s%s\n", strings.Repeat("  ", depth), fmt.Sprintf(format, args...))
}

// comment keeps to one line, whatever names and cells it quotes.
func (d *draft) comment(depth int, format string, args ...any) {
	d.line(depth, "# %s", strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf(format, args...)))
}

// marked returns the comments that start with a mark.
func (d *draft) marked(mark string) (comments []string) {
	for line := range strings.Lines(d.String()) {
		if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "# "+mark); ok {
			comments = append(comments, comment)
		}
	}
	return comments
}

func (d *draft) plan(p *plan) {
	d.WriteString(`# Drafted by assort init from the first rows of each file. Look it over, then
# run assort build. Paths are relative to this file.

# Days begin in this zone, and times without a zone are read in it.
timezone: UTC

# The file that says which products exist. Each column becomes a tag.
products:
`)
	d.products(p)
	for _, note := range p.notes {
		d.comment(0, "%s%s", noteMark, note)
	}
	if len(p.sources) > 0 {
		d.WriteString("\nsources:")
	}
	for _, s := range p.sources {
		d.source(s)
	}
	d.WriteString(`
# Types are inferred. A tag needs an entry only to say more:
# tags:
#   price: {label: Price, group: Pricing, unit: USD}
#   cost: {type: decimal, live: true}   # changes between builds
#   rating: {default: 0}
#   margin: {formula: "(price - cost) / price"}

# While assort serve runs, build every night at 02:00:
# schedule: "0 2 * * *"
`)
}

func (d *draft) products(p *plan) {
	products := p.products
	d.input(1, "", products, products.key)
	switch parent := products.parent(); {
	case p.families != nil && products.key == p.families.parent:
		d.comment(1, "%sthe variants in %s have no key of their own, so each product is read from its first row", noteMark, products.given)
		d.line(1, "where: %s", present(p.families.title))
	case products.key.repeats():
		d.comment(1, "Some keys repeat. The last row of each wins, and the others count as rejected.")
		fallthrough
	default:
		d.leaveOutKeyless(1, products)
		if parent != nil {
			d.line(1, "parent: %s   # groups variants", scalar(parent.Name))
		}
		if p.families != nil {
			d.line(1, "inherit: %s   # only a parent's first row has these", nameList(namesOf(p.families.inherited(products.key))))
		}
	}
	if len(p.tree.levels) > 0 {
		d.line(1, "category: %s   # the tree, top first", nameList(p.tree.levels))
	} else {
		d.comment(1, "category: [department, category]   # the tree, top first")
	}
	if path := p.tree.path; path != nil {
		d.line(1, "category_path: {column: %s, separator: %s}   # where those levels come from", scalar(path.Name), scalar(levelSeparator))
	}
	if p.title != nil {
		d.line(1, "title: %s   # what lists show", scalar(p.title.Name))
	} else {
		d.comment(1, "title: name   # what lists show")
	}
	d.columns(1, products, nil, p.title)
}

// input writes where a file is, how it is read, and the column that its key is to be named as.
// An item of a list starts with a dash.
func (d *draft) input(depth int, dash string, k keyed, key *column) {
	d.line(depth-len(dash)/2, "%spath: %s", dash, scalar(k.path))
	for _, setting := range [][2]string{{"encoding", k.input.Encoding}, {"delimiter", k.input.Delimiter}, {"sheet", k.input.Sheet}, {"key", key.Name}} {
		if setting[1] != "" {
			d.line(depth, "%s: %s", setting[0], scalar(setting[1]))
		}
	}
	if !key.isNamedAs(k.key) {
		d.line(depth, "rename: {%s: %s}", scalar(k.key.Name), scalar(key.Name))
	}
}

// leaveOutKeyless filters rows with no key if there are so many that they would hold the build.
func (d *draft) leaveOutKeyless(depth int, k keyed) {
	if k.key.hasGaps() {
		d.comment(depth, "%s%d of the %d rows seen in %s have no %s, and `where` leaves such rows out",
			noteMark, len(k.key.Cells)-k.key.filled, len(k.key.Cells), k.given, k.key.Name)
		d.line(depth, "where: %s", present(k.key))
	}
}

func present(c *column) string { return scalar(rule.QuoteName(c.Name) + " is not missing") }

func (d *draft) source(s *source) {
	d.line(0, "")
	if s.events {
		d.comment(1, "Many rows per product. Each feature sums them up into a tag.")
	} else {
		d.comment(1, "One row per product. Each column becomes a tag.")
	}
	d.line(1, "- name: %s", scalar(s.name))
	d.input(2, "", s.keyed, s.key)
	d.leaveOutKeyless(2, s.keyed)
	if s.time != nil {
		d.line(2, "time: %s   # a window is that many full days before the build's day", scalar(s.time.Name))
	}
	d.columns(2, s.keyed, s.drop)
	if len(s.lookups) > 0 {
		d.line(2, "lookup:   # adds columns to each row, for a feature's `where` or `of`")
	}
	for _, l := range s.lookups {
		d.input(4, "- ", l.keyed, l.on)
		d.columns(4, l.keyed, l.drop)
	}
	if s.events {
		d.line(2, "features:   # fn is count, sum, avg, min, max or count_distinct")
	}
	for _, f := range s.features {
		fields := "fn: " + f.fn
		if f.of != nil {
			fields += ", of: " + scalar(f.of.Name)
		}
		if f.window != "" {
			fields += ", window: " + f.window
		}
		d.line(3, "%s: {%s}", scalar(f.name), fields)
	}
}

// columns writes what one file's columns need said: to be dropped, split, or decided.
func (d *draft) columns(depth int, k keyed, drop []*column, spoken ...*column) {
	if len(drop) > 0 {
		d.line(depth, "drop: %s   # an earlier file has the same name", nameList(namesOf(drop)))
	}
	var entries draft
	for _, c := range k.columns {
		if c == k.key || slices.Contains(spoken, c) || slices.Contains(drop, c) {
			continue
		}
		if c.Problem != nil {
			entries.comment(depth+1, "%sin %s, column %s: %v", questionMark, k.path, c.Name, c.Problem)
			entries.line(depth+1, "%s: {}   # put the setting between the braces", scalar(c.Name))
		} else if c.declared != "" {
			entries.line(depth+1, "%s: {type: %s}   # %s", scalar(c.Name), c.Type, c.declared)
		} else if separator := c.separator(); separator != "" {
			entries.line(depth+1, "%s: {type: list, separator: %s}", scalar(c.Name), scalar(separator))
		}
	}
	if entries.Len() > 0 {
		d.line(depth, "columns:")
		d.WriteString(entries.String())
	}
}
