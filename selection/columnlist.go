package selection

import (
	"slices"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/tags"
)

// ResolveColumns finds the tags to show, each once. The name "*" stands for all.
func ResolveColumns(catalogue *tags.Catalogue, names []string) ([]*tags.Tag, error) {
	return (*Scorer)(nil).ResolveColumns(catalogue, names)
}

// ResolveColumns also knows the score, as _score. The Scorer may be nil.
func (s *Scorer) ResolveColumns(catalogue *tags.Catalogue, names []string) (columns []*tags.Tag, err error) {
	shown, all := map[*tags.Tag]bool{}, false
	show := func(more ...*tags.Tag) {
		for _, tag := range more {
			if !shown[tag] {
				shown[tag], columns = true, append(columns, tag)
			}
		}
	}
	for _, name := range names {
		if name != "*" {
			tag, err := s.find(catalogue, name)
			if err != nil {
				return nil, fault.Invalid("columns: %w", err)
			}
			show(tag)
		} else if !all {
			all = true
			for _, tag := range catalogue.Tags {
				if s == nil || tags.Key(tag.Name) != ScoreName {
					show(tag)
				}
			}
			if s != nil {
				show(s.Tag)
			}
		}
	}
	return columns, nil
}

// UsualColumns names the tags that say what a product is: key, title and category.
func UsualColumns(catalogue *tags.Catalogue) []string {
	names := append([]string{catalogue.Key, catalogue.Title}, catalogue.Category...)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// CheckCells refuses a page that would hold too many values.
func CheckCells(products, columns int) error {
	if products*columns > MaxCells {
		return fault.Invalid("%d products by %d columns is more than the %d values that a page holds; use a limit of %d or less, or fewer columns",
			products, columns, MaxCells, MaxCells/columns)
	}
	return nil
}
