package bench

import (
	"encoding/json"
	"errors"
	"log/slog"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/bench/baseline"
	"github.com/assort-dev/assort/internal/bench/synthetic"
	"github.com/assort-dev/assort/internal/bench/workload"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/search"
)

func tinyOptions(t *testing.T) Options {
	return Options{
		Spec: synthetic.Spec{Seed: 1, Products: 2000, Tags: 40}, Rules: 20, Duration: 200 * time.Millisecond,
		Parts: Parts, Work: t.TempDir(), Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWholeRun(t *testing.T) {
	enginetest.Search(t) // a run starts its own engines, so it is for machines that have them
	ctx, options := t.Context(), tinyOptions(t)
	options.Program = filepath.Join(t.TempDir(), "assort")
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", options.Program, "../../cmd/assort").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	r, err := open(ctx, options)
	must(t, err)
	defer func() { must(t, r.close()) }()
	must(t, r.measure(ctx))
	t.Log(r.report)

	t.Run("every figure is measured, and every answer checked", func(t *testing.T) {
		figures := 53
		if runtime.GOOS != "linux" {
			figures -= 4 // memory
		}
		_, err := json.Marshal(r.report)
		if timed := len(workload.Kinds) * options.Rules; err != nil || len(r.report.Figures) != figures || r.report.Checked < timed {
			t.Errorf("got %d figures, %d answers checked, and %v", len(r.report.Figures), r.report.Checked, err)
		}
	})

	must(t, r.measureBuild(ctx))
	t.Run("a repeated answer that changes is caught", func(t *testing.T) {
		q := r.questions.Questions(workload.Count, 1)[0]
		path, body := apiRequest(q)
		wire, err := r.server.wire(ctx, path, body)
		must(t, err)
		nothing := []repeated{{request: wire, verify: sameAnswer(q, workload.Answer{Count: 0})}}
		if _, err := sendAtRate(ctx, r.server.address, nothing, 100, options.Duration); !errors.Is(err, ErrMismatch) {
			t.Errorf("got %v", err)
		}
	})
	expectMismatch := func(t *testing.T, engine string, kinds ...workload.Kind) {
		for _, kind := range kinds {
			if _, err := r.rehearse(ctx, r.questions.Questions(kind, options.Rules)); !errors.Is(err, ErrMismatch) || !strings.Contains(err.Error(), engine) {
				t.Errorf("%s: got %v", kind, err)
			}
		}
	}
	t.Run("products missing from the index are caught in every kind of question", func(t *testing.T) {
		half := search.Object{"query": search.Object{"range": search.Object{synthetic.Key: search.Object{"lt": 1_000_008_000}}}}
		must(t, r.search.Do(ctx, esapi.DeleteByQueryRequest{Index: []string{baseline.Name}, Body: search.Body(half), Refresh: new(true)}, nil))
		expectMismatch(t, "search engine", workload.Kinds...)
	})
	t.Run("a pool in another order is caught", func(t *testing.T) {
		half := workload.HalfOf(options.Products)
		must(t, errors.Join(r.server.save(ctx, half), r.server.publish(ctx, half)))
		got, err := r.server.members(ctx, half.Name, "")
		must(t, err)
		half.Best = "revenue_30d"
		want, err := baseline.Table{DB: r.db}.Members(ctx, half)
		must(t, err)
		if err := r.sameKeys(half, want, got); !errors.Is(err, ErrMismatch) || len(got) != len(want) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("a wrong title in the table is caught, though every count is right", func(t *testing.T) {
		must(t, r.db.Exec(ctx, "ALTER TABLE "+baseline.Name+" UPDATE title = concat(title, '!') WHERE true SETTINGS mutations_sync = 1"))
		expectMismatch(t, "ClickHouse", workload.Top)
	})
	t.Run("products missing from the table are caught in scores", func(t *testing.T) {
		must(t, r.db.Exec(ctx, "ALTER TABLE "+baseline.Name+" DELETE WHERE price < 20 SETTINGS mutations_sync = 1"))
		if err := r.measureScores(ctx); !errors.Is(err, ErrMismatch) {
			t.Errorf("got %v", err)
		}
	})
}

func TestBadOptionIsRefusedBeforeAnythingStarts(t *testing.T) {
	for want, spoil := range map[string]func(*Options){
		`no part "quries"`: func(o *Options) { o.Parts = []string{"quries"} },
		"0 rules":          func(o *Options) { o.Rules = 0 },
		"for 1h":           func(o *Options) { o.Duration = time.Hour },
		"-1 products":      func(o *Options) { o.Products = -1 },
	} {
		options := tinyOptions(t)
		spoil(&options)
		if _, err := Run(t.Context(), options); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
