package enginetest

import (
	"context"
	"net/url"
	"testing"

	"github.com/assort-dev/assort/internal/clickhouse"
)

// ClickHouse returns the settings of a database that no other test uses.
// Opening it creates it, and it is dropped when the test ends.
func ClickHouse(t testing.TB) clickhouse.Config {
	t.Helper()
	server, err := url.Parse(Require(t, ClickHouseVariable, "run make test"))
	if err != nil {
		t.Fatalf("%s is not of the form clickhouse://user:password@host:port", ClickHouseVariable)
	}
	password, _ := server.User.Password()
	config := clickhouse.Config{
		Addresses: []string{server.Host},
		Database:  freshName(),
		User:      server.User.Username(),
		Password:  password,
	}
	t.Cleanup(func() {
		if err := dropDatabase(context.Background(), config); err != nil {
			t.Errorf("drop database %s: %v", config.Database, err)
		}
	})
	return config
}

func dropDatabase(ctx context.Context, config clickhouse.Config) error {
	db, err := clickhouse.Open(ctx, config)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Exec(ctx, "DROP DATABASE IF EXISTS "+config.Database)
}
