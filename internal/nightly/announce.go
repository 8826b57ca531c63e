package nightly

import (
	"context"
	"fmt"
	"strings"

	"github.com/assort-dev/assort/internal/meta"
)

// event is the body of a webhook.
type event struct {
	Event string      `json:"event"` // build.held or build.failed
	Text  string      `json:"text"`  // what chat services show
	Build *meta.Build `json:"build"`
}

// announce logs how a build ended and, if it needs a person, calls the webhook
// in the background.
func (b *Builder) announce(id int64) {
	log := b.deps.Log.With("build", id)
	build, err := b.deps.Store.Build(context.Background(), id)
	if err != nil {
		log.Error("could not announce the end of a build", "error", err)
		return
	}
	if build.State == meta.Published {
		log.Info("build published", "day", build.Day, "products", build.Products, "warnings", len(build.Warnings))
		return
	}
	log.Warn("build "+string(build.State), "day", build.Day, "reason", build.Error)
	if b.webhook == nil {
		return
	}
	build.Categories = nil
	message := event{
		Event: "build." + string(build.State),
		Text:  fmt.Sprintf("assort build %d for %s %s: %s", id, build.Day, build.State, chatEscaper.Replace(build.Error)),
		Build: build,
	}
	b.work.Go(func() {
		if err := b.webhook.Send(b.afterlife, message); err != nil {
			log.Error("could not call the webhook", "error", err)
		}
	})
}

// chatEscaper keeps a column named <!channel> from being taken for chat markup.
var chatEscaper = strings.NewReplacer("<", "‹", ">", "›")
