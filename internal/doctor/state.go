package doctor

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/kafka"
	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/tags"
)

// What is still taken for keeping up.
const (
	mostLag     = 5 * time.Minute
	mostBehind  = 100_000 // records of a topic
	mostDaysOld = 1
)

func (e *exam) metadata(ctx context.Context, n *notes) {
	fix := "make " + e.Store + " readable and writable by this user or, if it is damaged, use `assort restore`"
	if e.settings.Metadata.URL != "" {
		fix = "start PostgreSQL, create the database, or mend metadata.url"
	}
	store, err := e.store()
	if errors.Is(err, fs.ErrNotExist) && e.settings.Metadata.URL == "" {
		n.well("%s will be made when it is first needed", e.Store)
		return
	}
	var (
		engine       string
		found, known int64
	)
	if err == nil {
		engine, err = store.Engine(ctx)
	}
	if err == nil {
		found, known, err = store.Schema(ctx)
	}
	switch {
	case err != nil:
		n.add(Failure, fix, "%v", err)
	case found > known:
		n.add(Failure, "upgrade assort", "%s has schema %d, and this assort knows up to %d", engine, found, known)
	case found == 0:
		n.well("%s, with no schema yet", engine)
	case found < known:
		n.add(Warning, "keep a backup from the earlier assort, since the next command upgrades the schema", "%s has schema %d of %d", engine, found, known)
	default:
		n.well("%s, schema %d", engine, found)
	}
}

// served returns nil if no generation is served, or that cannot be known.
func (e *exam) served(ctx context.Context) *generation.Generation {
	store, err := e.store()
	if err != nil {
		return nil
	}
	gen, _ := store.Current(ctx)
	return gen
}

func (e *exam) today() tags.Date {
	return tags.DateOf(e.now.In(e.settings.Timezone.Location))
}

func (e *exam) generation(ctx context.Context, n *notes) {
	store, err := e.store()
	if !e.settings.HasProducts() || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return
	}
	switch gen := e.served(ctx); {
	case gen == nil:
		n.add(Warning, "run `assort build`", "no build has been published")
	case e.today()-gen.Day > mostDaysOld:
		fix := "run `assort build`, or set a `schedule`"
		if e.settings.Nightly.Schedule != "" {
			fix = "run `assort build`; `assort builds` says what became of the scheduled ones, which need `assort serve` to be running"
		}
		n.add(Warning, fix, "build %d is of %s, %d days ago", gen.Names.Build, gen.Day, e.today()-gen.Day)
	default:
		n.well("build %d, of %s, serves %d products", gen.Names.Build, gen.Day, gen.Products)
	}
	if err != nil || store.Instance() == "" {
		return
	}
	builds, _ := store.Builds(ctx, 1) // the check of the metadata reports an outage
	for _, last := range builds {
		if last.State == meta.Failed {
			n.add(Warning, "mend that, and run `assort build`", "build %d failed: %s", last.ID, last.Error)
		} else if last.State == meta.Held && !last.Expired {
			n.add(Warning, "mend the files and build again, or publish it with `assort builds release`", "build %d is held: %s", last.ID, last.Error)
		}
	}
}

func (e *exam) live(ctx context.Context, n *notes) {
	if e.Server == nil || e.Server.Upkeep == nil {
		return
	}
	status, err := e.Server.Live.Figures(ctx)
	if err != nil {
		n.add(Failure, "mend the metadata store", "the log cannot be read: %v", err)
		return
	}
	examineConsumer(n, status.Kafka)
	for _, engine := range e.Server.Upkeep.Status(ctx) {
		const fix = "see that engine's findings and the server's log; answers stay exact, but slower"
		if lag := time.Duration(engine.LagSeconds) * time.Second; engine.Failing {
			n.add(Warning, fix, "the last write or check of live values in %s failed", engine.Engine)
		} else if lag > mostLag {
			n.add(Warning, fix, "%s lags by %v and %d updates", engine.Engine, lag, engine.LagUpdates)
		} else if len(status.Tags) > 0 {
			n.well("%s lags by %v", engine.Engine, lag)
		}
	}
}

func examineConsumer(n *notes, status *kafka.Status) {
	if status != nil && status.Error != "" {
		n.add(Failure, "see the findings on Kafka; reading resumes where it stopped", "topic %s is not being read: %s", status.Topic, status.Error)
	} else if status != nil && status.Behind > mostBehind {
		n.add(Warning, "if this grows, send fewer records or give assort more processors", "%d records wait in topic %s", status.Behind, status.Topic)
	}
}

func (e *exam) streams(ctx context.Context, n *notes) {
	if e.Server == nil {
		return
	}
	streams, err := e.Server.Streams.List(ctx)
	if err != nil {
		n.add(Failure, "see the findings on ClickHouse and the metadata", "%v", err)
	}
	for _, stream := range streams {
		if examineConsumer(n, stream.Kafka); stream.Error != "" {
			n.add(Failure, "mend its settings or its lookups' files, and see the findings on ClickHouse", "%s: %s", stream.Name, stream.Error)
		} else {
			n.well("%s has %d rows", stream.Name, stream.Rows)
		}
	}
}
