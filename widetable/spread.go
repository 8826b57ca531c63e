package widetable

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/assort-dev/assort/internal/clickhouse"
)

// On a cluster, one server of each group is its writer, and holds the staged
// rows of the group's keys. A table's from still gives all its rows to the
// server that directs the build, so only the heavy steps need know of shares.

// share says where a writer finds its own rows of a table. It lapses once the
// table's from or key is no longer the one that it was made for.
type share struct{ local, from, key string }

// own returns the table as each writer has it, and false if they do not have it by key.
func (t *table) own() (*table, bool) {
	if t.share.local == "" || t.share.from != t.from || t.share.key != t.key {
		return t, false
	}
	own := *t
	own.from = t.share.local
	return &own, true
}

func (b *build) chooseWriters(ctx context.Context) error {
	topology, err := b.db.Topology(ctx)
	if err == nil {
		b.writers, err = topology.Writers()
	}
	return err
}

// spreads reports whether any rows are merged elsewhere than where the build is directed.
func (b *build) spreads() bool {
	return len(b.writers) > 1 || len(b.writers) == 1 && b.writers[0].Address != b.db.Address()
}

func (b *build) onWriters(ctx context.Context, statement string) error {
	return clickhouse.Together(ctx, b.writers, len(b.writers), func(ctx context.Context, node clickhouse.Node) error { return node.Exec(ctx, statement) })
}

// stage makes an empty staging table. With a key, each row that is inserted goes on to that key's writer, into its local one.
func (b *build) stage(ctx context.Context, role, columns, key string) (name, local string, err error) {
	// Otherwise a table would take dotted lists for one nested list.
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"flatten_nested": 0})
	name = b.stagingName(role)
	if key == "" {
		return name, "", b.db.Exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s) %s", name, columns, b.stagingEngine()))
	}
	local = b.db.Local(name)
	if err := b.onWriters(ctx, fmt.Sprintf("CREATE TABLE %s (%s) %s", local, columns, b.stagingEngine())); err != nil {
		return "", "", err
	}
	return name, local, b.db.Exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s) AS %s", name, columns, b.db.Remote(b.writers, local, "cityHash64("+key+")")))
}

// routeKey returns the key by which t's rows are to be staged on the writers, or "" if they stay here.
func (b *build) routeKey(t *table, w wishes) string {
	if w.spreadBy == "" || !b.spreads() || t.lookup(w.spreadBy) == nil {
		return ""
	}
	return t.lookup(w.spreadBy).sql()
}

// shareView has each writer define its own rows of t by a query, over which key is their key.
func (b *build) shareView(ctx context.Context, t *table, key, query string) error {
	name := b.stagingName("view")
	if err := b.onWriters(ctx, "CREATE VIEW "+b.db.Local(name)+" AS "+query); err != nil {
		return err
	}
	return b.gather(ctx, t, key, name)
}

// storeRows points t at a new staging table of a query's rows. If they are shared, each writer stores its own.
func (b *build) storeRows(ctx context.Context, t *table, shared bool, role, engine, query string) error {
	name := b.stagingName(role)
	if !shared {
		t.from = name
		return b.db.Exec(ctx, fmt.Sprintf("CREATE TABLE %s %s AS %s", name, engine, query))
	}
	if err := b.onWriters(ctx, fmt.Sprintf("CREATE TABLE %s %s AS %s", b.db.Local(name), engine, query)); err != nil {
		return err
	}
	return b.gather(ctx, t, t.key, name)
}

// gather points t at the writers' local tables of a name.
func (b *build) gather(ctx context.Context, t *table, key, name string) error {
	t.from, t.share = name, share{local: b.db.Local(name), from: name, key: key}
	return b.db.Exec(ctx, "CREATE TABLE "+name+" AS "+b.db.Remote(b.writers, t.share.local, ""))
}

// scatter sends each row of a query to the writer of the key in one of its columns, and returns their table of them.
func (b *build) scatter(ctx context.Context, query, key string) (string, error) {
	var (
		name, chType string
		columns      []string
	)
	err := b.db.Each(clickhouse.WithSettings(ctx, clickhouse.Settings{"describe_compact_output": 1}), "DESCRIBE ("+query+")", func() error {
		columns = append(columns, name+" "+chType)
		return nil
	}, &name, &chType)
	if err != nil {
		return "", err
	}
	name, local, err := b.stage(ctx, "scattered", strings.Join(columns, ", "), key)
	if err != nil {
		return "", err
	}
	return local, b.db.Exec(ctx, "INSERT INTO "+name+" "+query)
}

// broadcast stores a query's rows whole wherever t has any, and returns a query for them.
func (b *build) broadcast(ctx context.Context, t *table, role, query string) (string, error) {
	name, err := b.materialise(ctx, role, query)
	if err == nil && t.share.local != "" {
		err = b.copyToWriters(ctx, name)
	}
	return "SELECT * FROM " + name, err
}

func (b *build) copyToWriters(ctx context.Context, name string) error {
	var statement string
	if err := b.db.Row(ctx, "SHOW CREATE TABLE "+name, &statement); err != nil {
		return err
	}
	return clickhouse.Together(ctx, b.writers, len(b.writers), func(ctx context.Context, node clickhouse.Node) error {
		var isThisServer bool
		if err := node.Row(ctx, "EXISTS TABLE "+name, &isThisServer); err != nil || isThisServer {
			return err
		}
		if err := node.Exec(ctx, statement); err != nil {
			return err
		}
		return b.db.Exec(ctx, "INSERT INTO FUNCTION "+b.db.Remote([]clickhouse.Node{node}, name, "")+" SELECT * FROM "+name)
	})
}

// count scans a query's counts over t, where no key's rows count toward another's.
// Writers that have the rows count their own, and the query is told so.
func (b *build) count(ctx context.Context, t *table, query func(rows *table, shared bool) string, counts ...*uint64) error {
	nodes := []clickhouse.Node{{DB: b.db, Address: b.db.Address()}}
	rows, shared := t.own()
	if shared {
		nodes = b.writers
	}
	var adding sync.Mutex
	return clickhouse.Together(ctx, nodes, len(nodes), func(ctx context.Context, node clickhouse.Node) error {
		found, dest := make([]uint64, len(counts)), make([]any, len(counts))
		for i := range found {
			dest[i] = &found[i]
		}
		err := node.Row(ctx, query(rows, shared), dest...)
		adding.Lock()
		defer adding.Unlock()
		for i, n := range found {
			*counts[i] += n
		}
		return err
	})
}
