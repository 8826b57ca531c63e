package generation

import (
	"slices"

	"github.com/assort-dev/assort/tags"
)

// Changed returns those of some tags that the overlay has changes of, each once.
func (o *Overlay) Changed(of ...*tags.Tag) (changed []*tags.Tag) {
	for _, tag := range of {
		if o.Of(tag).Len() > 0 && !slices.Contains(changed, tag) {
			changed = append(changed, tag)
		}
	}
	return changed
}

// Holding returns the place of the change that holds for each product, oldest first.
func (c Changes) Holding() []int {
	if c.Len() == 0 {
		return nil
	}
	seen, places := make([]uint64, slices.Max(c.Numbers)/64+1), make([]int, 0, c.Len())
	for i, number := range slices.Backward(c.Numbers) {
		if word, bit := &seen[number/64], uint64(1)<<(number%64); *word&bit == 0 {
			*word, places = *word|bit, append(places, i)
		}
	}
	slices.Reverse(places)
	return places
}

// At returns the i-th value. Only the result that the tag's form uses is ever set.
func (c Changes) At(i int) (code uint64, text string, items []string) {
	switch {
	case i < len(c.Codes):
		code = c.Codes[i]
	case i < len(c.Texts):
		text = c.Texts[i]
	default:
		items = c.Lists[i]
	}
	return code, text, items
}
