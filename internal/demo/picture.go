package demo

import (
	"encoding/base64"
	"fmt"
	"slices"
)

type colour struct{ name, hex string }

var colours = []colour{
	{"black", "222"}, {"white", "fff"}, {"grey", "889"}, {"navy", "236"}, {"beige", "ba8"}, {"blue", "37c"}, {"green", "385"}, {"brown", "753"},
	{"red", "c33"}, {"olive", "783"}, {"pink", "e8a"}, {"cream", "fec"}, {"rust", "b53"}, {"yellow", "eb2"}, {"teal", "288"}, {"purple", "74a"},
}

// picture draws an outline in a colour, as an address that holds the image itself, so that a browser fetches nothing.
func picture(outline, name string) string {
	fill := colours[slices.IndexFunc(colours, func(c colour) bool { return c.name == name })].hex
	svg := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="M0 0h24v24H0z" fill="#dde1e6"/><path d=%q fill="#%s" fill-rule="evenodd"/></svg>`, outline, fill)
	return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(svg))
}
