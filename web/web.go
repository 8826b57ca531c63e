// Package web holds the files that a browser loads, which `make ui` builds from
// the folder ui. Answering HTTP is the job of package api.
package web

import (
	"embed"
	"io/fs"
)

//go:embed all:ui/dist
var built embed.FS

// Files is index.html, and the folder assets, whose files are named by their contents.
var Files, _ = fs.Sub(built, "ui/dist")
