package bench

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/libtnb/sqlite"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/sqltext"
)

const (
	briefLifetime = time.Second
	poolsStage    = "pools"
)

func inTurn(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func timed(seconds *float64, step func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		defer func(began time.Time) { *seconds = time.Since(began).Seconds() }(time.Now())
		return step(ctx)
	}
}

// buildWhere builds from the products that meet a rule.
func (v *server) buildWhere(ctx context.Context, rule string) error {
	path := filepath.Join(v.dir, "assort.yaml")
	config, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	narrowed := bytes.Replace(config, []byte("products:\n"), fmt.Appendf(nil, "products:\n  where: %q\n", rule), 1)
	if err := os.WriteFile(path, narrowed, 0o600); err != nil {
		return err
	}
	_, err = v.build(ctx)
	return errors.Join(err, os.WriteFile(path, config, 0o600))
}

// measureSnapshots times one build's snapshots, and weighs them once two more
// builds have pushed its day table out. All that the metadata grows by meanwhile
// is put down to them, the change feed and the later builds' records included.
func (r *run) measureSnapshots(ctx context.Context) error {
	cost := &r.report.Pools
	before, err := r.server.metadataBytes(ctx)
	if err = errors.Join(err, r.settle(ctx)); err != nil {
		return err
	}
	build, err := r.server.build(ctx)
	if err != nil {
		return err
	}
	stage := slices.IndexFunc(build.Stages, func(s meta.Stage) bool { return s.Name == poolsStage })
	if stage < 0 {
		return fmt.Errorf("the build reports no stage %q", poolsStage)
	}
	// The stage chooses the members. They are written in the transaction that begins at Finished.
	cost.SnapshotSeconds = build.Stages[stage].Seconds + time.Since(*build.Finished).Seconds()

	for range 2 {
		if _, err := r.server.build(ctx); err != nil {
			return err
		}
	}
	if err := r.awaitArchive(ctx, build.ID); err != nil {
		return err
	}
	after, err := r.server.metadataBytes(ctx)
	if err = errors.Join(err, r.settle(ctx)); err != nil {
		return err
	}
	cost.MetadataBytes = after - min(before, after)
	cost.ArchiveBytes, err = r.tableBytes(ctx, assortName, tablePattern(build.ID, generation.KeptRole))
	return err
}

func tablePattern(build int64, role string) string { return fmt.Sprintf(`b%d\_%%\_%s`, build, role) }

// awaitArchive restarts the server, which sweeps as it starts, until a build's
// day table is gone, and adds up the time that its logs give for the archive.
func (r *run) awaitArchive(ctx context.Context, build int64) error {
	const mostSweeps, sweepWait = 5, 10 * time.Second
	archiving := regexp.MustCompile(fmt.Sprintf(`msg="archived[^"]*" build=%d seconds=([\d.]+)`, build))
	// A copy of a million rows must not be taken for a sweep that found nothing to do.
	wait := sweepWait + time.Duration(r.Products*r.Tags)*time.Second/2e6
	for range mostSweeps {
		var lines [][][]byte
		var left uint64
		for end := time.Now().Add(wait); time.Now().Before(end); {
			var err error
			left, err = r.tableBytes(ctx, assortName, tablePattern(build, generation.DayRole))
			log, unread := os.ReadFile(filepath.Join(r.server.dir, "serve.log"))
			if err = errors.Join(err, unread, pause(ctx, briefLifetime)); err != nil {
				return err
			}
			// One more look after the line, for the table to be dropped.
			if len(lines) > 0 {
				break
			}
			if lines = archiving.FindAllSubmatch(log, -1); left == 0 {
				break
			}
		}
		for _, line := range lines {
			seconds, _ := strconv.ParseFloat(string(line[1]), 64) // the pattern admits only numbers
			r.report.Pools.ArchiveSeconds += seconds
		}
		if left == 0 {
			return r.server.awaitWarm(ctx)
		}
		if err := r.restart(ctx); err != nil {
			return err
		}
	}
	return fmt.Errorf("the day table of build %d is still there after %d sweeps", build, mostSweeps)
}

func (r *run) restart(ctx context.Context) (err error) {
	site := r.server.site
	r.stopServer()
	r.server, err = site.serve(ctx)
	return err
}

func (v *server) awaitWarm(ctx context.Context) error {
	const interval = 100 * time.Millisecond
	for {
		response, err := v.get(ctx, "/metrics")
		if err != nil {
			return err
		}
		if text, err := readAnswer(response); err != nil || bytes.Contains(text, []byte("\nassort_cache_warming 0\n")) {
			return err
		}
		if err := pause(ctx, interval); err != nil {
			return err
		}
	}
}

func (v *server) get(ctx context.Context, path string) (*http.Response, error) {
	request, err := v.request(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	return v.http.Do(request)
}

func (e *engines) tableBytes(ctx context.Context, database, pattern string) (bytes uint64, err error) {
	err = e.db.Row(ctx, fmt.Sprintf("SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = %s AND table LIKE %s",
		sqltext.String(database), sqltext.String(pattern)), &bytes)
	return bytes, err
}

// metadataBytes counts the pages in use, since the files' sizes say more of when the log was last folded in.
func (s site) metadataBytes(ctx context.Context) (bytes uint64, err error) {
	source := url.URL{Scheme: "file", Path: filepath.Join(s.dir, ".assort", "meta.db"), RawQuery: "mode=ro"}
	db, err := sql.Open(sqlite.DriverName, source.String())
	if err != nil {
		return 0, err
	}
	defer db.Close()
	err = db.QueryRowContext(ctx, "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size").Scan(&bytes)
	return bytes, err
}
