package snapshot

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
)

// Generation returns the generation that holds the tags of a build's snapshots:
// the build's own, or its archive.
func (s *Store) Generation(ctx context.Context, build int64) (*generation.Generation, error) {
	gen, _, err := s.find(ctx, build)
	return gen, err
}

// find also returns the archive's row, if the generation is one.
func (s *Store) find(ctx context.Context, build int64) (*generation.Generation, archiveRow, error) {
	if gen, err := s.deps.Meta.ByID(ctx, build); err == nil {
		return gen, archiveRow{}, nil
	}
	archive, err := s.findArchive(ctx, build)
	if err != nil {
		return nil, archive, fmt.Errorf("look for the archive of build %d: %w", build, err)
	}
	gen, err := remember(s, fmt.Sprint("build ", build, " ", archive.RecordedMs), func() (gen *generation.Generation, bytes int, err error) {
		if archive.BuildID == 0 {
			gen, err = s.deps.Meta.Stored(ctx, build)
		} else if err = s.deps.Meta.DB(ctx).Take(&archive).Error; err == nil {
			err = json.Unmarshal([]byte(archive.Definition), &gen)
		}
		if err != nil {
			return nil, 0, fmt.Errorf("read the generation of build %d: %w", build, err)
		}
		if gen == nil {
			return nil, 0, fault.Gone("the tags of build %d are no longer kept", build)
		}
		return gen, weigh(gen), nil
	})
	return gen, archive, err
}

func weigh(gen *generation.Generation) int {
	const partBytes, textBytes = 400, 32
	bytes := partBytes * (len(gen.Catalogue.Tags) + len(gen.Leaves))
	for _, tag := range gen.Catalogue.Tags {
		for _, value := range tag.Storage.Dictionary {
			bytes += textBytes + len(value)
		}
	}
	return bytes
}
