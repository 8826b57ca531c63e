package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/live"
	"github.com/assort-dev/assort/live/updatefile"
	"github.com/assort-dev/assort/selection"
	"github.com/assort-dev/assort/tags"
	webapi "github.com/assort-dev/assort/web/api"
)

func (c *cli) liveCommand() *cobra.Command {
	status := func(use, short string) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs,
			RunE: c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
				return showPath(ctx, c, api, "/live", c.printLive)
			})}
	}
	cmd := status("live", "Update live tags, and see how updates are doing")
	cmd.AddCommand(status("status", "Show the log, Kafka and each engine's lag"), c.setLiveCommand(), c.sendLiveCommand(), &cobra.Command{
		Use: "rejects", Short: "List the latest updates from Kafka that were rejected", Args: cobra.NoArgs,
		RunE: c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
			return showPath(ctx, c, api, "/live/rejects", func(list *webapi.BadRecordList) {
				rows := make([][]any, len(list.Records))
				for i, r := range list.Records {
					rows[i] = []any{r.Time.Local().Format(time.DateTime), r.Place, r.Reason}
				}
				printTable(c.out, []string{"rejected", "topic/partition/offset", "reason"}, rows)
			})
		}),
	})
	return cmd
}

func (c *cli) printLive(s *webapi.LiveStatus) {
	if len(s.Tags) == 0 {
		say(c.out, "No tag is live. Give one `live: true` under `tags` in the config, and build.")
	} else {
		say(c.out, "%s: %s", count(len(s.Tags)).of("live tag"), strings.Join(s.Tags, ", "))
	}
	say(c.out, "Log: position %d, %s in %s; %s without a product", s.Position, count(s.Values).of("current value"),
		humanize.Bytes(uint64(s.LogBytes)), count(s.Waiting).of("key"))
	if s.Applied+s.Stale+s.Rejected > 0 {
		say(c.out, "Since the server started: %s applied, %s stale, %s rejected; now %s a second",
			count(s.Applied), count(s.Stale), count(s.Rejected), count(s.PerSecond))
	}
	if k := s.Kafka; k != nil {
		say(c.out, "Kafka: %s read from %s, %s waiting, %s rejected", count(k.Records).of("record"), k.Topic, count(k.Behind), count(s.BadRecords))
		if k.Error != "" {
			say(c.out, "Kafka is failing: %s", k.Error)
		}
	}
	for _, e := range s.Engines {
		failing := ""
		if e.Failing {
			failing = ", and failing"
		}
		say(c.out, "%s: %s behind (%.1f s), %s%s", e.Engine, count(e.LagUpdates).of("update"), e.LagSeconds, count(e.Repairs).of("repair"), failing)
	}
}

// tagTypes asks for the served tags, by which text is read.
func tagTypes(ctx context.Context, api *client.Client) (*tags.Catalogue, error) {
	var list selection.TagList
	err := api.Get(ctx, "/tags", &list)
	catalogue := &tags.Catalogue{Key: list.Key}
	for _, tag := range list.Tags {
		catalogue.Add(&tags.Tag{Name: tag.Name, Type: tag.Type, Live: tag.Live})
	}
	return catalogue, err
}

func (c *cli) setLiveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "set KEY TAG=VALUE...", Short: "Update one product; nothing after = makes a tag missing", Args: cobra.MinimumNArgs(2),
	}
	when := cmd.Flags().String("time", "", "the `TIME` as of which the values hold (default now)")
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		catalogue, err := tagTypes(ctx, api)
		if err != nil {
			return err
		}
		update := updatefile.Update{Key: args[0], Time: *when, Tags: map[string]any{}}
		for _, setting := range args[1:] {
			name, text, found := strings.Cut(setting, "=")
			if !found {
				return fmt.Errorf("%q sets nothing; write TAG=VALUE", setting)
			}
			update.Tags[name] = updatefile.Value(catalogue.Lookup(name), text, updatefile.Separator)
		}
		result, err := sendUpdates(ctx, api, []any{update})
		if err != nil {
			return err
		}
		if len(result.Rejected) > 0 {
			return errors.New(result.Rejected[0].Reason)
		}
		return c.showUpdates(result)
	})
	return cmd
}

func sendUpdates[T any](ctx context.Context, api *client.Client, updates []T) (result live.Result, err error) {
	err = api.Do(ctx, "/live", map[string]any{"updates": updates}, &result)
	return result, err
}

func (c *cli) showUpdates(result live.Result) error {
	if c.json {
		return json.NewEncoder(c.out).Encode(result)
	}
	say(c.out, "%s applied, %s stale, %s rejected", count(result.Applied), count(result.Stale), count(len(result.Rejected)))
	return nil
}

func (c *cli) sendLiveCommand() *cobra.Command {
	const shownRejections = 20
	var options updatefile.Options
	cmd := &cobra.Command{
		Use: "send FILE", Short: "Send a file of updates: JSON Lines as in the API, or a table with a column for each tag", Args: cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&options.Key, "key", "", "the `COLUMN` of keys (default: the products' own, or key)")
	cmd.Flags().StringVar(&options.Time, "time", "", "the `COLUMN` of times (default: time, if there is one)")
	cmd.Flags().StringVar(&options.Separator, "separator", updatefile.Separator, "the `TEXT` between a list's items")
	cmd.Flags().StringVar(&options.Encoding, "encoding", "", "the file's `ENCODING`, such as gbk (default UTF-8)")
	cmd.Flags().StringVar(&options.Sheet, "sheet", "", "the `SHEET` of a workbook")
	cmd.Flags().StringArrayVar(&options.Drop, "drop", nil, "a `COLUMN` to leave out")
	formats := cmd.Flags().StringArray("format", nil, "how an unclear column is written: `COLUMN=FORMAT`, as in ends=DD/MM/YYYY or price=1.234,5")
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) (err error) {
		options.Formats = map[string]string{}
		for _, setting := range *formats {
			at := strings.LastIndex(setting, "=")
			if at < 0 {
				return fmt.Errorf("--format %q names no column; write COLUMN=FORMAT", setting)
			}
			options.Formats[setting[:at]] = setting[at+1:]
		}
		if options.Catalogue, err = tagTypes(ctx, api); err != nil {
			return err
		}
		total, err := updatefile.Send(args[0], options, func(updates []json.RawMessage) (live.Result, error) { return sendUpdates(ctx, api, updates) })
		for _, r := range total.Rejected[:min(len(total.Rejected), shownRejections)] {
			say(c.progress, "%s: %s", args[0], r.Reason)
		}
		if err == nil || total.Applied+total.Stale > 0 {
			err = errors.Join(err, c.showUpdates(total))
		}
		if err == nil && len(total.Rejected) > 0 {
			err = fmt.Errorf("%s rejected, and the rest sent; --json lists every one", count(len(total.Rejected)).of("update"))
		}
		return err
	})
	return cmd
}
