package widetable

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
	"github.com/assort-dev/assort/widetable/cells"
)

// CategoryPath is a column that holds a product's whole place in the tree, such as Home > Kitchen > Mugs.
type CategoryPath struct {
	Column    string `yaml:"column"`
	Separator string `yaml:"separator"` // between levels; > by default
}

// shape is what an input's settings do to each row of text before its cells are typed.
type shape struct {
	rename map[string]string // by tags.Key of the name in the files
	units  map[string]string // to take off numbers, by tags.Key of the column

	parent  string
	inherit []string

	path          CategoryPath
	pathSeparator string // between several paths, if the column is a list
	levels        []string
}

// needsText reports that columnar files cannot be left to ClickHouse.
func (s shape) needsText() bool {
	return len(s.rename) > 0 || len(s.inherit) > 0 || s.path.Column != ""
}

// renamed returns the name that a file's column goes by.
func (s shape) renamed(name string) string { return cmp.Or(tags.Clean(s.rename[tags.Key(name)]), name) }

// original returns the name that a column has in the files.
func (s shape) original(name string) string {
	for from, to := range s.rename {
		if tags.Key(to) == tags.Key(name) {
			return from
		}
	}
	return name
}

func (f *faults) checkRename(path string, rename map[string]string) {
	taken := map[string]bool{"": true}
	for _, from := range slices.Sorted(maps.Keys(rename)) {
		if taken[tags.Key(rename[from])] {
			f.add(path+"."+from, "this needs a new name of its own")
		}
		taken[tags.Key(rename[from])] = true
	}
}

func (f *faults) checkShape(products Products) {
	if len(products.Inherit) > 0 && products.Parent == "" {
		f.add("products.inherit", "this needs products.parent: the column that groups variants")
	}
	if slices.ContainsFunc(products.Inherit, func(name string) bool { return tags.Key(name) == tags.Key(products.Key) }) {
		f.add("products.inherit", "%s is the key, and each variant needs its own", products.Key)
	}
	if path := products.CategoryPath; path != (CategoryPath{}) && (path.Column == "" || len(products.Category) == 0) {
		f.add("products.category_path", "this needs a `column`, and under products.category a new name for each level to take from it")
	}
}

// check refuses settings that name a column which the files turned out to lack.
func (s shape) check(t *table) error {
	for setting, names := range map[string][]string{"rename": slices.Collect(maps.Values(s.rename)), "inherit": s.inherit, "category_path": {s.path.Column}} {
		for _, name := range names {
			if name != "" && t.lookup(name) == nil && !t.drop.skips(name) && !t.rowless {
				return fault.Invalid("%s: there is no column %q%s", setting, s.original(name), t.hint(s.original(name)))
			}
		}
	}
	return nil
}

// shaper applies a shape to the rows of a source, whose columns may grow as it is read.
type shaper struct {
	shape
	known int // how many columns there were when these places were found

	unitsAt          map[int]string
	parentAt, pathAt int // -1 if there is none
	inheritAt        []int
	levelsAt         []int

	family string   // the parent of the row before
	first  []string // the cells of that parent's first row
}

// locate finds the columns, and adds those of the levels.
func (s *shaper) locate(source *rowSource) error {
	if s.unitsAt != nil && s.known == len(source.columns) {
		return nil
	}
	for _, level := range s.levels[len(s.levelsAt):] {
		if _, taken := source.byKey[tags.Key(level)]; taken {
			return fault.Invalid("category: %q is to come from category_path, but the file has a column of that name; give the level another", level)
		}
		s.levelsAt = append(s.levelsAt, source.place(textColumn{name: level}))
	}
	find := func(name string) int {
		if at, found := source.byKey[tags.Key(name)]; found {
			return at
		}
		return -1
	}
	s.known, s.parentAt, s.pathAt = len(source.columns), find(s.parent), find(s.path.Column)
	s.unitsAt, s.inheritAt = map[int]string{}, nil
	for name, unit := range s.units {
		if at := find(name); at >= 0 {
			s.unitsAt[at] = unit
		}
	}
	for _, name := range s.inherit {
		s.inheritAt = append(s.inheritAt, find(name))
	}
	return nil
}

func (s *shaper) apply(row []string) {
	if len(s.inheritAt) > 0 && s.parentAt >= 0 {
		s.handDown(row)
	}
	if s.pathAt >= 0 {
		path := s.deepestPath(row[s.pathAt])
		for i, at := range s.levelsAt[:min(len(s.levelsAt), len(path))] {
			if at >= 0 {
				row[at] = path[i]
			}
		}
	}
	if len(s.unitsAt) > 0 {
		for at, unit := range s.unitsAt {
			row[at] = cells.WithoutUnit(row[at], unit)
		}
	}
}

func (s *shaper) handDown(row []string) {
	parent := strings.TrimSpace(row[s.parentAt])
	if parent == "" || parent != s.family {
		s.family, s.first = parent, append(s.first[:0], row...)
		return
	}
	for _, at := range s.inheritAt {
		if at >= 0 && at < len(s.first) && strings.TrimSpace(row[at]) == "" {
			row[at] = s.first[at]
		}
	}
}

// deepestPath returns the levels of a cell's longest path, or of the first among equals.
func (s *shaper) deepestPath(cell string) (deepest []string) {
	for _, path := range cells.Items(cell, s.pathSeparator) {
		if levels := strings.Split(path, s.path.Separator); len(levels) > len(deepest) {
			deepest = levels
		}
	}
	return deepest
}
