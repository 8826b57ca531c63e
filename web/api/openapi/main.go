// Command openapi prints the OpenAPI document, with no server and no engines.
// The UI's client is generated from it.
package main

import (
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/assort-dev/assort/internal/auth/people"
	"github.com/assort-dev/assort/web/api"
)

func main() {
	answer := httptest.NewRecorder()
	request := httptest.NewRequest(http.MethodGet, "/api/openapi.json", nil)
	api.New(api.Deps{People: &people.Directory{}, Version: "dev"}).ServeHTTP(answer, request)
	if _, err := answer.Body.WriteTo(os.Stdout); err != nil || answer.Code != http.StatusOK {
		os.Exit(1)
	}
}
