// Package web holds the files that a browser loads. Answering HTTP is the job
// of package api.
package web

import _ "embed" // for the page

// Page is served at the root.
//
//go:embed index.html
var Page []byte
