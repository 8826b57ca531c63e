package searchdoc

import "github.com/assort-dev/assort/tags"

// The fields of a child, which holds one product's live value of one tag. A child
// with no value makes the tag missing. No field is shared with products, so a test
// of either kind of document never matches the other.
const (
	ChildTagField      = "vg" // the tag's storage column
	ChildNumberField   = "vn" // the product's number
	ChildPositionField = "vp" // of the change, in the live log
	ChildCodeField     = "vc"
	ChildKeywordField  = "vk"
)

// HasChildren reports whether a tag's live values are kept in children, as they
// are if its built values are in the products.
func HasChildren(tag *tags.Tag) bool { return tag.Live && tag.Search != tags.Indexing{} }

// InChild returns a live tag as its children hold it.
func InChild(tag *tags.Tag) *tags.Tag {
	child := *tag
	child.Search = tags.Indexing{Field: true, Text: tag.Search.Text}
	if child.Storage.Column = ChildKeywordField; tag.Storage.Coded() {
		child.Storage.Column = ChildCodeField
	}
	return &child
}
