package scaffold

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// questionMark starts a comment that the user must act on.
const questionMark = "TO DECIDE: "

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

func nameList(columns []*column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = scalar(c.Name)
	}
	return "[" + strings.Join(names, ", ") + "]"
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

func (p *plan) render() string {
	var d draft
	d.WriteString(`# Drafted by assort init from the first rows of each file. Look it over, then
# run assort build. Paths are relative to this file.

# Days begin in this zone, and times without a zone are read in it.
timezone: UTC

# The file that says which products exist. Each column becomes a tag.
products:
`)
	d.line(1, "path: %s", scalar(p.products.path))
	d.line(1, "key: %s", scalar(p.products.key.Name))
	if p.products.key.repeats() {
		d.comment(1, "Some keys repeat. The last row of each wins, and the others count as rejected.")
	}
	if len(p.category) > 0 {
		d.line(1, "category: %s   # the tree, top first", nameList(p.category))
	} else {
		d.comment(1, "category: [department, category]   # the tree, top first")
	}
	if p.title != nil {
		d.line(1, "title: %s   # what lists show", scalar(p.title.Name))
	} else {
		d.comment(1, "title: name   # what lists show")
	}
	d.columns(1, p.products, nil, p.title)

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
#   rating: {default: 0}
#   margin: {formula: "(price - cost) / price"}

# While assort serve runs, build every night at 02:00:
# schedule: "0 2 * * *"
`)
	return d.String()
}

func (d *draft) source(s *source) {
	d.line(0, "")
	if s.events {
		d.comment(1, "Many rows per product. Each feature sums them up into a tag.")
	} else {
		d.comment(1, "One row per product. Each column becomes a tag.")
	}
	d.line(1, "- name: %s", scalar(s.name))
	d.line(2, "path: %s", scalar(s.path))
	d.line(2, "key: %s", scalar(s.key.Name))
	if s.time != nil {
		d.line(2, "time: %s   # a window is that many full days before the build's day", scalar(s.time.Name))
	}
	d.columns(2, s.keyed, s.drop, nil)
	if len(s.lookups) > 0 {
		d.line(2, "lookup:   # adds columns to each row, for a feature's `where` or `of`")
	}
	for _, l := range s.lookups {
		d.line(3, "- path: %s", scalar(l.path))
		d.line(4, "key: %s", scalar(l.key.Name))
		d.columns(4, l.keyed, l.drop, nil)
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
func (d *draft) columns(depth int, k keyed, drop []*column, title *column) {
	if len(drop) > 0 {
		d.line(depth, "drop: %s   # an earlier file has the same name", nameList(drop))
	}
	var entries draft
	for _, c := range k.columns {
		if c == k.key || c == title || slices.Contains(drop, c) {
			continue
		}
		if c.Problem != nil {
			entries.comment(depth+1, "%sin %s, column %s: %v", questionMark, k.path, c.Name, c.Problem)
			entries.line(depth+1, "%s: {}   # put the setting between the braces", scalar(c.Name))
		} else if separator := c.separator(); separator != "" {
			entries.line(depth+1, "%s: {type: list, separator: %s}", scalar(c.Name), scalar(separator))
		}
	}
	if entries.Len() > 0 {
		d.line(depth, "columns:")
		d.WriteString(entries.String())
	}
}
