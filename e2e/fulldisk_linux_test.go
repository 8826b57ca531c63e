package e2e

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// smallDisk is the disk of a server's data folder.
type smallDisk interface {
	// leave lets about so many more bytes be written, or with -1 plenty.
	leave(bytes int64)
}

// tmpfs is a disk in memory that only the server can see, in a mount namespace of its own.
type tmpfs struct {
	t   *testing.T
	dir string
}

func (d tmpfs) leave(bytes int64) {
	ballast, err := os.OpenFile(filepath.Join(d.dir, "ballast"), os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	must(d.t, err)
	defer ballast.Close()
	var disk unix.Statfs_t
	must(d.t, unix.Statfs(d.dir, &disk))
	if disk.Type != unix.TMPFS_MAGIC || int64(disk.Blocks)*disk.Bsize != tmpfsBytes {
		d.t.Fatalf("%s is not the test's own disk", d.dir)
	}
	if bytes < 0 {
		return
	}
	// The engine may be writing too, so the last pages are taken one by one.
	block := make([]byte, 4096)
	for left := int64(disk.Bavail)*disk.Bsize - bytes; (left > 0 || bytes == 0) && err == nil; left -= int64(len(block)) {
		_, err = ballast.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		must(d.t, err)
	}
}

// fileLimit stands in where namespaces are barred. It bounds the server's own files, at first
// to less than a build reserves. The engine is spared, as such a limit kills it.
type fileLimit struct{ *server }

func (d fileLimit) leave(bytes int64) {
	var limit unix.Rlimit
	must(d.t, unix.Prlimit(d.cmd.Process.Pid, unix.RLIMIT_FSIZE, nil, &limit))
	if limit.Cur = limit.Max; bytes >= 0 {
		limit.Cur = uint64(min(bytes, 1<<20-1))
	}
	must(d.t, unix.Prlimit(d.cmd.Process.Pid, unix.RLIMIT_FSIZE, &limit, nil))
}

const (
	tmpfsBytes = 192 << 20
	// engineReserve is what the embedded ClickHouse leaves free for the metadata.
	engineReserve = 64 << 20
)

// serveOnSmallDisk needs no privileges. It drops those that a namespace pretends to give,
// since ClickHouse aborts if it is refused a priority that they promise.
func (s *shop) serveOnSmallDisk() (*server, smallDisk) {
	data := filepath.Join(s.dir, ".assort")
	must(s.t, os.Mkdir(data, 0o700))
	mounted := []string{"unshare", "--map-root-user", "--mount", "sh", "-c", fmt.Sprintf(`mount -t tmpfs -o size=%d,mode=700 tmpfs "$0" && exec setpriv --bounding-set=-all "$@"`, tmpfsBytes), data}
	if said, err := exec.Command(mounted[0], append(mounted[1:], "true")...).CombinedOutput(); err != nil || os.Getenv("ASSORT_TEST_NO_NAMESPACES") != "" {
		s.t.Logf("limiting the size of files in place of a small disk: %v %s", err, said)
		s.run("builds") // so that the making of the schema is not in SQLite's log
		server := s.serve("serve")
		return server, fileLimit{server}
	}
	s.launcher = mounted
	server := s.serve("serve")
	s.launcher = nil
	return server, tmpfs{s.t, fmt.Sprintf("/proc/%d/root%s", server.cmd.Process.Pid, data)}
}

func TestFullDiskFailsTheBuildAndRefusesWritesAndLosesNothing(t *testing.T) {
	t.Parallel()
	shop := emptyShop(t)
	shop.write(map[string]string{"products.csv": milkShelf(600, 2), "assort.yaml": `
products: {path: products.csv, key: sku, title: title}
tags: {stock: {live: true}}
streams: [{name: views, key: sku, time: at}]
search: {enabled: false}
`})
	server, disk := shop.serveOnSmallDisk()
	server.build("2026-03-01")
	last, stop := server.askForMilk(map[string]int{"2026-03-01": 300, "2026-03-02": 20_000})
	defer stop()

	// Each write is of a product of its own, so counts say exactly which were kept.
	var tried, updates, views int
	write := func() (refusals []string) {
		tried++
		key := fmt.Sprint("k", tried)
		for _, w := range []struct {
			call  string
			body  any
			taken *int
		}{
			{"POST /live", object{"updates": []object{{"key": key, "tags": object{"stock": 0}}}}, &updates},
			{"POST /streams/views/rows", []object{{"sku": key, "at": "2026-03-01 10:00:00"}}, &views},
		} {
			if status, answer := server.try(w.call, w.body); status < http.StatusMultipleChoices {
				*w.taken++
			} else if refusals = append(refusals, fmt.Sprint(answer["detail"])); status != http.StatusServiceUnavailable {
				t.Errorf("%s: %d %v", w.call, status, answer)
			}
		}
		return refusals
	}
	wantKept := func() {
		t.Helper()
		for _, engine := range []string{"clickhouse", ""} {
			wantFields(t, "updates", server.call("POST /select", object{"rule": "stock = 0", "engine": engine}), fmt.Sprintf("{count: %d}", updates))
		}
		rows := server.call("POST /query", object{"source": "views", "measures": []object{{"name": "n", "fn": "count"}}})["rows"]
		wantText(t, fmt.Sprint(rows), fmt.Sprintf("[map[n:%d]]", views))
	}
	if refusals := write(); refusals != nil {
		t.Fatal(refusals)
	}

	var large strings.Builder
	for line := range strings.Lines(milkShelf(60_000, 3)) {
		large.WriteString(strings.TrimSuffix(line, "\n") + "," + strings.Repeat(rand.Text(), 2) + rand.Text() + "\n")
	}
	shop.write(map[string]string{"products.csv": large.String()})
	disk.leave(engineReserve + 2<<20)
	report := server.build("2026-03-02")
	wantFields(t, "the build", report, `{state: failed}`)
	wantText(t, fmt.Sprint(report["error"]), "disk is full", filepath.Join(shop.dir, ".assort"))
	if write(); updates != 2 {
		t.Error("a build that ran out of room left none for live updates")
	}
	wantKept()

	disk.leave(0)
	var refusals []string
	server.await("both kinds of write are refused", func() bool {
		if tried == 500 {
			t.Fatal("writes are still taken")
		}
		refusals = write()
		return len(refusals) == 2
	})
	for _, refusal := range refusals {
		wantText(t, refusal, "disk is full")
	}
	wantKept()
	wantText(t, last(), "2026-03-01")

	disk.leave(-1)
	if refusals := write(); refusals != nil {
		t.Fatal(refusals)
	}
	wantKept()
	wantFields(t, "the next build", server.build("2026-03-02"), `{state: published, products: 60000}`)
	server.await("today is served", func() bool { return strings.HasPrefix(last(), "2026-03-02") })
}
