package api

import (
	"errors"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/internal/fault"
)

const testWriteTimeout = 50 * time.Millisecond

// fetchFile downloads a file from a real server with a short write timeout.
func fetchFile(t *testing.T, name string, write func(io.Writer) error) (*status, string, error) {
	s := &server{Deps: Deps{Log: slog.New(slog.DiscardHandler)}}
	router := gin.New()
	router.GET("/", func(c *gin.Context) { s.sendFile(c, file{name, export.CSV, write}) })
	host := httptest.NewUnstartedServer(router)
	host.Config.WriteTimeout = testWriteTimeout
	host.Start()
	t.Cleanup(host.Close)
	response, err := host.Client().Get(host.URL)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return &status{response.Header, response.StatusCode}, string(body), err
}

func TestDownloadOutlastsTheServersWriteTimeout(t *testing.T) {
	chunk := strings.Repeat("row\n", 10_000)
	_, body, err := fetchFile(t, "p", func(w io.Writer) error {
		_, first := io.WriteString(w, chunk)
		time.Sleep(3 * testWriteTimeout)
		_, second := io.WriteString(w, chunk)
		return errors.Join(first, second)
	})
	if err != nil || body != chunk+chunk {
		t.Errorf("got %d bytes, %v", len(body), err)
	}
}

func TestDownloadThatFailsMidwayIsNeverWhole(t *testing.T) {
	for _, rows := range []int{1, 100_000} {
		_, body, err := fetchFile(t, "p", func(w io.Writer) error {
			_, err := io.WriteString(w, strings.Repeat("row\n", rows))
			return errors.Join(err, errors.New("the disk failed"))
		})
		if err == nil {
			t.Errorf("after %d rows the reader got %d bytes and no error", rows, len(body))
		}
	}
}

func TestDownloadThatFailsAtOnceIsAProblem(t *testing.T) {
	response, body, err := fetchFile(t, "p", func(io.Writer) error {
		time.Sleep(3 * testWriteTimeout)
		return fault.Invalid("no such tag")
	})
	if err != nil || response.code != http.StatusBadRequest || response.header.Get("Content-Type") != problemType ||
		response.header.Get("Content-Disposition") != "" || !strings.Contains(body, "no such tag") {
		t.Errorf("got %v %s, %v", response, body, err)
	}
}

func TestAnyNameGivesAHarmlessFile(t *testing.T) {
	response, _, err := fetchFile(t, "../夏 \"sale\"\r\nX: \u202e1", func(io.Writer) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	_, fields, err := mime.ParseMediaType(response.header.Get("Content-Disposition"))
	if want := "___夏__sale___X___1.csv"; err != nil || fields["filename"] != want {
		t.Errorf("got %q, %v; want %q", fields["filename"], err, want)
	}
}
