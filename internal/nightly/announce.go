package nightly

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/meta"
	"github.com/assort-dev/assort/internal/webhook"
)

// announce logs how a build ended.
func (b *Builder) announce(id int64) {
	log := b.deps.Log.With("build", id)
	switch build, err := b.deps.Store.Build(context.Background(), id); {
	case err != nil:
		log.Error("could not announce the end of a build", "error", err)
	case build.State == meta.Published:
		log.Info("build published", "day", build.Day, "products", build.Products, "warnings", len(build.Warnings))
	default:
		log.Warn("build "+string(build.State), "day", build.Day, "reason", build.Error)
	}
}

// alert queues the webhook for a build that needs a person.
func alert(tx *gorm.DB, build *meta.Build) error {
	event := webhook.Event{
		Type: webhook.BuildFailed, Data: build,
		Text: fmt.Sprintf("assort build %d for %s %s: %s", build.ID, build.Day, build.State, build.Error),
	}
	if build.State == meta.Held {
		event.Type = webhook.BuildHeld
	}
	build.Categories = nil
	return webhook.Enqueue(tx, event)
}
