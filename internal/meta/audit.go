package meta

import (
	"context"
	"fmt"
	"strconv"

	"gorm.io/gorm"

	"github.com/assort-dev/assort/internal/audit"
	"github.com/assort-dev/assort/internal/auth"
)

// auditBuild logs what the actor in ctx did to a build. Where there is none, as
// on a schedule, assort itself did it.
func auditBuild(ctx context.Context, tx *gorm.DB, verb string, build int64, detail string) error {
	actor := auth.From(ctx)
	if actor.Name == "" {
		actor = auth.System
	}
	return audit.Record(tx, actor, "build."+verb, strconv.FormatInt(build, 10), detail)
}

func (b *buildRow) startNote() string {
	switch {
	case b.Report.Scheduled:
		return fmt.Sprintf("day %s; scheduled", b.Day)
	case b.Report.Forced:
		return fmt.Sprintf("day %s; forced", b.Day)
	}
	return "day " + b.Day
}

// AuditCancel logs that the actor in ctx is cancelling a build.
func (s *Store) AuditCancel(ctx context.Context, build int64) error {
	return s.Write(ctx, func(tx *gorm.DB) error { return auditBuild(ctx, tx, "cancel", build, "") })
}
