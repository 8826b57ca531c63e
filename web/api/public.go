package api

import (
	"context"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
)

const readyTimeout = 3 * time.Second

// routePublic adds the routes that need no token, and so show no product data.
func (s *server) routePublic(router *gin.Engine) {
	reads := []string{http.MethodGet, http.MethodHead}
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
