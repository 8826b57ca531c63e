package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/embedded"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/kafka"
	"github.com/assort-dev/assort/internal/search"
)

// The major versions below which an engine is not known to do what assort asks.
const (
	leastClickHouse    = 26
	leastElasticsearch = 8
	leastOpenSearch    = 3
)

func major(version string) int {
	first, _, _ := strings.Cut(version, ".")
	number, _ := strconv.Atoi(first)
	return number
}

// installed reports on an embedded engine that is not running.
func installed(n *notes, name string, look func() (bool, error), unable Verdict) {
	switch there, err := look(); {
	case err != nil:
		found, fix, _ := strings.Cut(err.Error(), "; ")
		n.add(unable, fix, "the embedded %s cannot be installed: %s", name, found)
	case there:
		n.well("the embedded %s is installed, and is not running now", name)
	default:
		n.well("the embedded %s will be installed when it is first needed", name)
	}
}

func (e *exam) clickHouse(ctx context.Context, n *notes) {
	settings := e.settings.ClickHouse
	fix := "start it, or mend clickhouse.addresses (the native port, usually 9000), user and password"
	var db *clickhouse.DB
	switch {
	case e.Server != nil:
		if db = e.Server.DB; settings.Embedded() {
			fix = "assort restarts it; if this lasts, read clickhouse/engine.log in " + e.Data
		}
	case settings.Embedded():
		installed(n, "ClickHouse", embedded.ClickHouseInstalled, Failure)
		return
	default:
		var err error
		if db, err = clickhouse.Dial(ctx, settings.WithDefaults()); err != nil {
			n.add(Failure, "mend clickhouse.ca_file", "%v", err)
			return
		}
		defer db.Close()
	}
	err := db.Exec(ctx, "SELECT 1")
	if clickhouse.Code(err) == clickhouse.UnknownDatabase && e.served(ctx) == nil {
		n.well("it answers, and database %s will be made when it is first needed", db.Database())
		return
	}
	if clickhouse.Code(err) == clickhouse.UnknownDatabase {
		fix = "name the database that the builds were made in as clickhouse.database, or use `assort restore`"
	}
	if e.Server == nil && !e.layout(ctx, n, db) { // a server has checked that as it started
		return
	}
	if !db.Lone() && (err == nil || clickhouse.Code(err) == 0) {
		if err = nil; !e.clusters(ctx, n, db) {
			return
		}
	} else if err == nil {
		err = db.EachNode(ctx, func(node clickhouse.Node) error { return examineNode(ctx, n, node) })
	}
	if err != nil {
		n.add(Failure, fix, "%v", err)
	} else if home, gen := e.copies(ctx, n, db), e.served(ctx); gen != nil {
		examineTables(ctx, n, db, home, gen)
	}
	if err == nil {
		e.drift(ctx, n, db)
	}
}

func examineNode(ctx context.Context, n *notes, node clickhouse.Node) error {
	var (
		version, disk string
		free, total   uint64
	)
	if err := node.Row(ctx, "SELECT version()", &version); err != nil {
		return err
	}
	if major(version) < leastClickHouse {
		n.add(Warning, fmt.Sprintf("upgrade it to %d or later", leastClickHouse), "ClickHouse %s at %s is older than any that assort is tested on", version, node.Address)
	} else {
		n.well("ClickHouse %s at %s", version, node.Address)
	}
	err := node.Each(ctx, "SELECT name, free_space, total_space FROM system.disks", func() error {
		if status := judgeSpace(free, total); status != OK {
			n.add(status, freeSpace, "disk %s of %s has %s", disk, node.Address, describeSpace(free, total))
		}
		return nil
	}, &disk, &free, &total)
	if err != nil {
		n.add(Warning, "grant the user SELECT on system.disks", "the disks of %s cannot be seen: %v", node.Address, err)
	}
	return nil
}

// examineTables compares the served build's tables with what the metadata says of them.
func examineTables(ctx context.Context, n *notes, db, home *clickhouse.DB, gen *generation.Generation) {
	var rows uint64
	const rebuild = "build again with `assort build --force`"
	columns := []string{generation.NumberColumn}
	for _, tag := range gen.Catalogue.Tags {
		columns = append(columns, tag.Storage.Column)
	}
	err := db.Holding(gen.Need()).Do(ctx, func(ctx context.Context, on *clickhouse.DB) error {
		if err := on.Exec(ctx, "SELECT "+strings.Join(columns, ", ")+" FROM "+gen.Table()+" LIMIT 0"); err != nil {
			return err
		}
		return on.Row(ctx, "SELECT count() FROM "+gen.Table(), &rows)
	})
	switch {
	case err != nil:
		n.add(Failure, rebuild, "the table of build %d cannot be read: %v", gen.Names.Build, err)
	case rows != gen.Products:
		n.add(Failure, rebuild, "the table of build %d has %d rows for %d products", gen.Names.Build, rows, gen.Products)
	default:
		n.well("the table of build %d has all its columns and rows", gen.Names.Build)
	}
	if home == nil {
		return
	}
	if err := home.Row(ctx, "SELECT count() FROM "+gen.Names.NumbersTable(), &rows); err != nil || rows < max(gen.Products, gen.Numbered) {
		n.add(Failure, "use `assort restore`, and do not build first: new numbers would change every pool's history",
			"table %s, which numbers the products, is missing or short", gen.Names.NumbersTable())
	}
}

// search finds no failures, since ClickHouse answers in its place.
func (e *exam) search(ctx context.Context, n *notes) {
	settings := e.settings.Search
	var (
		client *search.Client
		err    error
	)
	switch {
	case !settings.On():
		n.well("it is turned off, so ClickHouse answers everything")
		return
	case e.Server != nil:
		client, err = e.Server.Search(ctx, false)
	case len(settings.URLs) > 0:
		if client, err = search.Open(settings); err == nil {
			defer client.Close()
		}
	}
	fix := "start it, or mend search.urls and its credentials; ClickHouse answers meanwhile"
	if len(settings.URLs) == 0 {
		fix = "read search/engine.log in " + e.Data + "; ClickHouse answers meanwhile"
	}
	if client == nil && err == nil {
		if there, _ := embedded.SearchInstalled(); !there || e.Server == nil || e.Server.Upkeep == nil {
			installed(n, "OpenSearch", embedded.SearchInstalled, Warning)
			return
		}
		err = errors.New("the embedded OpenSearch is still starting, or could not start")
	}
	if err == nil {
		err = e.examineSearch(ctx, n, client)
	}
	if err != nil {
		n.add(Warning, fix, "%v", err)
	}
}

func (e *exam) examineSearch(ctx context.Context, n *notes, client *search.Client) error {
	var (
		info struct {
			Version struct{ Number, Distribution string }
		}
		health struct{ Status string }
	)
	if err := client.Do(ctx, esapi.InfoRequest{}, &info); err != nil {
		return err
	}
	name, least := "Elasticsearch", leastElasticsearch
	if info.Version.Distribution == "opensearch" {
		name, least = "OpenSearch", leastOpenSearch
	}
	if major(info.Version.Number) < least {
		n.add(Warning, fmt.Sprintf("upgrade it to %d or later", least), "%s %s is older than assort is written for", name, info.Version.Number)
	} else {
		n.well("%s %s", name, info.Version.Number)
	}
	gen := e.served(ctx)
	if gen == nil {
		return nil
	}
	reindex := "build again with `assort build --force`; ClickHouse answers meanwhile"
	if len(gen.Indices) == 0 {
		if gen.PlannedIndices > 0 {
			reindex = "`assort serve` makes them, and ClickHouse answers meanwhile; if this lasts, read its log"
		}
		n.add(Warning, reindex, "build %d has no search indices", gen.Names.Build)
		return nil
	}
	var count struct{ Count uint64 }
	err := client.Do(ctx, esapi.CountRequest{Index: slices.Clone(gen.Indices)}, &count)
	if err == nil {
		err = client.Do(ctx, esapi.ClusterHealthRequest{Index: gen.Indices}, &health)
	}
	switch {
	case err != nil:
		n.add(Warning, reindex, "the indices of build %d cannot be read: %v", gen.Names.Build, err)
	case health.Status == "red" || count.Count < gen.Products: // live values are documents too
		n.add(Warning, reindex, "the indices of build %d are %s, with %d documents for %d products", gen.Names.Build, health.Status, count.Count, gen.Products)
	}
	return nil
}

func (e *exam) kafka(ctx context.Context, n *notes) {
	topics := []kafka.Config{e.settings.Live.Kafka}
	for _, stream := range e.settings.Streams {
		topics = append(topics, stream.Kafka)
	}
	for _, topic := range slices.DeleteFunc(topics, func(c kafka.Config) bool { return !c.On() }) {
		if partitions, err := topic.Probe(ctx); err != nil {
			n.add(Failure, "start the brokers, create the topic, or mend `brokers`, `topic` and the credentials", "topic %s: %v", topic.Topic, err)
		} else {
			n.well("topic %s has %d partitions", topic.Topic, partitions)
		}
	}
}

func (e *exam) redis(ctx context.Context, n *notes) {
	shared := e.settings.Cache.SharedConfig
	if shared.Redis == "" {
		return
	}
	if err := shared.Probe(ctx); err != nil {
		n.add(Warning, "start it, or mend cache.redis; answers are only slower meanwhile", "%v", err)
	} else {
		n.well("it answers")
	}
}
