package embedded

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	driver "github.com/ClickHouse/clickhouse-go/v2"
)

func startedClickHouse(t *testing.T, options Options) *ClickHouse {
	t.Helper()
	server, err := StartClickHouse(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	return server
}

// execute runs statements, and returns the last one's single String value.
func execute(t *testing.T, server *ClickHouse, statements ...string) (value string) {
	t.Helper()
	conn, err := driver.Open(&driver.Options{Addr: []string{server.Address}, Auth: driver.Auth{Username: server.User, Password: server.Password}})
	must(t, err)
	defer conn.Close()
	for _, statement := range statements {
		if strings.HasPrefix(statement, "SELECT") {
			must(t, conn.QueryRow(t.Context(), statement).Scan(&value))
		} else {
			must(t, conn.Exec(t.Context(), statement))
		}
	}
	return value
}

func fillShop(t *testing.T, server *ClickHouse) {
	t.Helper()
	execute(t, server, "CREATE DATABASE shop", "CREATE TABLE shop.products ORDER BY id AS SELECT number AS id FROM numbers(1000)")
}

func wantShop(t *testing.T, server *ClickHouse) {
	t.Helper()
	if got := execute(t, server, "SELECT toString(count()) FROM shop.products"); got != "1000" {
		t.Errorf("%s products are left; want 1000", got)
	}
}

func TestClickHouseKeepsItsData(t *testing.T) {
	needEngines(t)
	options := awkwardOptions(t)
	first := startedClickHouse(t, options)
	fillShop(t, first)
	must(t, first.Stop())
	if !ended(first.PID()) {
		t.Error("the process outlived Stop")
	}
	wantError(t, first.Ready(t.Context()), "was stopped")

	second := startedClickHouse(t, options)
	t.Run("across a stop", func(t *testing.T) {
		wantShop(t, second)
		if second.Password != first.Password {
			t.Error("the password changed")
		}
	})
	t.Run("across a crash, on the same port", func(t *testing.T) {
		killAndAwaitRestart(t, second.supervisor)
		wantShop(t, second)
	})
}

func TestClickHouse(t *testing.T) {
	needEngines(t)
	options := awkwardOptions(t)
	server := startedClickHouse(t, options)

	t.Run("refuses strangers and keeps serving", func(t *testing.T) {
		pid := server.PID()
		wantError(t, (&ClickHouse{Address: server.Address, User: server.User, Password: "wrong"}).ping(t.Context()), "Authentication failed")
		wantError(t, (&ClickHouse{Address: server.Address, User: "default"}).ping(t.Context()), "code: 700")
		must(t, server.ping(t.Context()))
		if server.PID() != pid {
			t.Error("the server died")
		}
	})
	t.Run("keeps its password in one private file", func(t *testing.T) {
		info, err := os.Stat(filepath.Join(options.Dir, "password"))
		must(t, err)
		if info.Mode() != 0o600 {
			t.Errorf("the password file's mode is %v", info.Mode())
		}
		for _, name := range []string{"config.xml", "users.xml", "engine.log"} {
			text, err := os.ReadFile(filepath.Join(options.Dir, name))
			must(t, err)
			if strings.Contains(string(text), server.Password) {
				t.Errorf("%s holds the password", name)
			}
		}
	})
	t.Run("is out of reach of the terminal's Ctrl-C", func(t *testing.T) {
		group, err := syscall.Getpgid(server.PID())
		must(t, err)
		if group == syscall.Getpgrp() {
			t.Error("it shares this process's group")
		}
	})
	t.Run("reads a file by its absolute path", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "products.csv")
		must(t, os.WriteFile(path, []byte("title\nkettle\n"), 0o600))
		if got := execute(t, server, fmt.Sprintf("SELECT title FROM file('%s', CSVWithNames, 'title String')", path)); got != "kettle" {
			t.Errorf("read %q; want kettle", got)
		}
	})
	t.Run("spills a large sort to disk", func(t *testing.T) {
		spills := execute(t, server,
			`SELECT toString(anyLast(n)) FROM (SELECT rowNumberInAllBlocks() AS n FROM (SELECT number FROM numbers(1e6) ORDER BY sipHash64(number)))
			SETTINGS max_bytes_before_external_sort = 1000000, max_bytes_ratio_before_external_sort = 0`,
			"SELECT toString(sum(value)) FROM system.events WHERE event = 'ExternalSortWritePart'")
		if spills == "0" {
			t.Error("nothing was spilled")
		}
	})
	t.Run("frees a dropped table's disk at once", func(t *testing.T) {
		fillShop(t, server)
		parts := func() int {
			found, err := fs.Glob(os.DirFS(options.Dir), "db/store/*/*/all_*")
			must(t, err)
			return len(found)
		}
		before := parts()
		execute(t, server, "DROP TABLE shop.products")
		if after := parts(); before == 0 || after != 0 {
			t.Errorf("%d parts were on disk before the drop and %d after", before, after)
		}
	})
}
