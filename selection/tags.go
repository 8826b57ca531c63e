package selection

import (
	"context"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/rule"
	"github.com/assort-dev/assort/tags"
)

// Tags lists the tags being served. It asks no engine, so its figures are those of the build.
func (s *Service) Tags(ctx context.Context) (*TagList, error) {
	gen, err := s.deps.Generations.Current(ctx)
	if err != nil {
		return nil, err
	}
	catalogue := gen.Catalogue
	list := &TagList{
		Tags: make([]TagInfo, len(catalogue.Tags)),
		Key:  catalogue.Key, Title: catalogue.Title, Category: catalogue.Category,
		Parent: catalogue.Parent, Parents: gen.Parents, Products: gen.Products, Day: gen.Day.String(),
	}
	for i, tag := range catalogue.Tags {
		list.Tags[i] = describe(gen, tag)
	}
	return list, nil
}

func describe(gen *generation.Generation, tag *tags.Tag) TagInfo {
	info := TagInfo{
		Name: tag.Name, Type: tag.Type, Live: tag.Live,
		Label: tag.Label, Description: tag.Description, Group: tag.Group, Unit: tag.Unit, Source: tag.Source,
		Missing:    tag.Stats.Missing,
		Searchable: len(gen.Indices) > 0 && tag.Search != tags.Indexing{},
	}
	if onScale(tag) {
		info.Min = Stored{Code: tag.Stats.MinCode}.JSON(gen, tag)
		info.Max = Stored{Code: tag.Stats.MaxCode}.JSON(gen, tag)
	}
	return info
}

// onScale reports whether the distance between two of a tag's values means anything.
func onScale(tag *tags.Tag) bool {
	return tag.Type.Numeric() || tag.Type == tags.Day || tag.Type == tags.Time
}

// JSON returns the value as answers show it.
func (s Stored) JSON(gen *generation.Generation, tag *tags.Tag) any {
	return tags.JSON(s.Decode(tag), gen.Zone.Location)
}

// TagDetail describes one tag and how its values are spread.
func (s *Service) TagDetail(ctx context.Context, name string) (*TagDetail, error) {
	view, err := s.deps.Open(ctx, Scope{})
	if err != nil {
		return nil, err
	}
	gen := view.Gen
	tag, err := findTag(gen, name)
	if err != nil {
		return nil, err
	}
	return s.details.Get(ctx, gen.Names.Build, view.QuestionOf(tag.Name, tag), func(ctx context.Context) (*TagDetail, error) {
		top, distinct, err := s.table.commonest(ctx, gen, tag, rule.Const(true), "", DefaultLimit)
		if err != nil {
			return nil, err
		}
		detail := &TagDetail{TagInfo: describe(gen, tag), Top: top, Distinct: distinct}
		if gen.Live.Of(tag).Len() > 0 { // the build's figures no longer hold
			counts, err := s.table.Counts(ctx, gen, []rule.Cond{rule.Present{Tag: tag}})
			if err != nil {
				return nil, err
			}
			detail.Missing, detail.Min, detail.Max = gen.Products-counts[0], nil, nil
		}
		if onScale(tag) && distinct > 0 {
			if detail.Histogram, err = s.table.histogram(ctx, gen, tag); err != nil {
				return nil, err
			}
			detail.Min, detail.Max = detail.Histogram[0].From, detail.Histogram[len(detail.Histogram)-1].To
		}
		return detail, nil
	})
}

func findTag(gen *generation.Generation, name string) (*tags.Tag, error) {
	tag, err := gen.Catalogue.Find(name)
	if err != nil {
		return nil, fault.NotFound("%w", err)
	}
	return tag, nil
}
