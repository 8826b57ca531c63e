package main

import (
	"context"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/export"
	"github.com/assort-dev/assort/selection"
)

func (c *cli) tagsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tags [TAG]",
		Short: "List the tags, or show one tag's commonest values",
		Args:  cobra.MaximumNArgs(1),
		RunE: c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
			if len(args) == 0 {
				return showPath(ctx, c, api, "/tags", c.printTags)
			}
			return showPath(ctx, c, api, "/tags/"+url.PathEscape(args[0]), c.printTag)
		}),
	}
}

func (c *cli) printTags(list *selection.TagList) {
	say(c.out, "%s of %s on %s\n", count(len(list.Tags)).of("tag"), count(list.Products).of("product"), list.Day)
	c.printTagTable(list.Tags...)
}

func (c *cli) printTagTable(tags ...selection.TagInfo) {
	rows := make([][]any, len(tags))
	for i, tag := range tags {
		span := ""
		if tag.Min != nil {
			span = export.Text(tag.Min) + " to " + export.Text(tag.Max)
		}
		rows[i] = []any{tag.Name, tag.Type, tag.Source, count(tag.Missing), span}
	}
	printTable(c.out, []string{"tag", "type", "source", "missing", "range"}, rows)
}

func (c *cli) printTag(tag *selection.TagDetail) {
	c.printTagTable(tag.TagInfo)
	if tag.Description != "" {
		say(c.out, "\n%s", tag.Description)
	}
	say(c.out, "\n%s\n", count(tag.Distinct).of("different value"))
	rows := make([][]any, len(tag.Top))
	for i, top := range tag.Top {
		rows[i] = []any{count(top.Count), export.Text(top.Value)}
	}
	printTable(c.out, []string{"products", "value"}, rows)
}
