package api

import (
	"io/fs"
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/klauspost/compress/gzhttp"

	"github.com/assort-dev/assort/web"
)

// pagePolicy admits only assort's own scripts. The components write their
// styles as they run, and a product's picture lies wherever its tag says.
const pagePolicy = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; " +
	"img-src 'self' data: https:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// screens are the first parts of the addresses that the UI answers, besides the root.
var screens = []string{"pools", "analyse", "operate", "proposals"}

func routePages(router *gin.Engine) {
	reads := []string{http.MethodGet, http.MethodHead}
	index, _ := fs.ReadFile(web.Files, "index.html")
	page := func(c *gin.Context) {
		c.Header("Content-Security-Policy", pagePolicy)
		c.Header("Referrer-Policy", "no-referrer")
		c.Data(http.StatusOK, "text/html; charset=utf-8", index)
	}
	router.Match(reads, "/", page)
	for _, screen := range screens {
		router.GET("/"+screen, page)
		router.GET("/"+screen+"/*rest", page)
	}
	assets := gzhttp.GzipHandler(http.FileServerFS(web.Files))
	router.GET("/assets/:file", func(c *gin.Context) {
		c.Header("Cache-Control", "public, max-age=31536000, immutable") // the file server drops it from a 404
		assets.ServeHTTP(c.Writer, c.Request)
	})
}
