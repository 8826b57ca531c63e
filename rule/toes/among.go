package toes

import (
	"fmt"

	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags/searchdoc"
)

// maxMembers keeps a query to about two megabytes, since the search engine
// takes a pool only as a list.
const maxMembers = 4 * maxTerms

func checkMembers(cond rule.Cond) error {
	if members := rule.Members(cond); members > maxMembers {
		return fmt.Errorf("the pools have %d members together, and the search engine can be sent %d; leave `engine` out", members, maxMembers)
	}
	return nil
}

func among(c rule.Among) set {
	return unite(oneOf(searchdoc.NumberField, c.Set.Bitmap().ToArray())...)
}
