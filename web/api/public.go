package api

import (
	"context"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/assort-dev/assort/web"
)

const (
	readyTimeout = 3 * time.Second
	pagePolicy   = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

// routePublic adds the routes that need no token, and so show no product data.
func (s *server) routePublic(router *gin.Engine) {
	reads := []string{http.MethodGet, http.MethodHead}
	router.Match(reads, "/", func(c *gin.Context) {
		c.Header("Content-Security-Policy", pagePolicy)
		c.Header("Referrer-Policy", "no-referrer")
		c.Data(http.StatusOK, "text/html; charset=utf-8", web.Page)
	})
	router.Match(reads, "/healthz", func(c *gin.Context) { c.String(http.StatusOK, "ok\n") })
	router.Match(reads, "/readyz", func(c *gin.Context) {
		ctx, cancel := context.WithTimeout(c.Request.Context(), readyTimeout)
		defer cancel()
		if err := s.Ready(ctx); err != nil {
			newProblem(http.StatusServiceUnavailable, err.Error()).send(c)
			return
		}
		c.String(http.StatusOK, "ok\n")
	})
	router.GET("/metrics", gin.WrapH(s.metrics.handler))
}
