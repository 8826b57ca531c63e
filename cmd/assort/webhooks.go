package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/webhook"
	webapi "github.com/assort-dev/assort/web/api"
)

func (c *cli) webhooksCommand() *cobra.Command {
	cmd := c.listWebhooksCommand()
	cmd.Use, cmd.Short = "webhooks", "Set where events are sent, and read the delivery log"
	cmd.AddCommand(c.listWebhooksCommand(), c.setWebhookCommand(), c.webhookLogCommand(), c.testWebhookCommand(),
		&cobra.Command{
			Use: "secret NAME", Short: "Make a new secret; the old one signs too for a day", Args: cobra.ExactArgs(1),
			RunE: c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
				return showChange(ctx, c, api, http.MethodPost, webhookPath(args[0])+"/secret", nil, c.showSecret)
			}),
		},
		&cobra.Command{
			Use: "delete NAME", Short: "Delete a webhook, its log and whatever waits", Args: cobra.ExactArgs(1),
			RunE: c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
				return showChange(ctx, c, api, http.MethodDelete, webhookPath(args[0]), nil, func(t *webhook.Target) {
					say(c.out, "Deleted the webhook %s, with %d waiting", t.Name, t.Pending)
				})
			}),
		},
		c.deliveryCommand("redeliver", "Send a delivery again, or try a waiting one now"),
		c.deliveryCommand("skip", "Give up a waiting delivery, so that later ones can go"))
	return cmd
}

func webhookPath(name string) string { return "/webhooks/" + url.PathEscape(name) }

func (c *cli) listWebhooksCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the webhooks", Args: cobra.NoArgs,
		RunE: c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
			return showPath(ctx, c, api, "/webhooks", func(list *webapi.WebhookList) {
				rows := make([][]any, len(list.Webhooks))
				for i, t := range list.Webhooks {
					state := ""
					if t.NextAttempt != nil {
						state = "failing; next attempt at " + t.NextAttempt.Local().Format(time.TimeOnly)
					}
					rows[i] = []any{t.Name, t.Host, filterText(t.Events), filterText(t.Pools), filterText(t.Teams), json.Number(fmt.Sprint(t.Pending)), state}
				}
				printTable(c.out, []string{"name", "host", "events", "pools", "teams", "waiting", ""}, rows)
			})
		}),
	}
}

func filterText[T ~string](list []T) string {
	if len(list) == 0 {
		return "all"
	}
	text := string(list[0])
	for _, item := range list[1:] {
		text += ", " + string(item)
	}
	return text
}

func (c *cli) setWebhookCommand() *cobra.Command {
	const longestURL = 8000
	cmd := &cobra.Command{Use: "set NAME", Short: "Make a webhook and print its secret, or change one", Args: cobra.ExactArgs(1)}
	flags := cmd.Flags()
	address := flags.String("url", "", "the receiver's `URL`; - reads it from standard input, which keeps it out of the process list")
	events := flags.StringSlice("event", nil, "only events of this `TYPE`, such as pool.flagged")
	pools := flags.StringSlice("pool", nil, "only events of this `POOL`")
	teams := flags.StringSlice("team", nil, "only events of the pools of this `TEAM`")
	cmd.RunE = c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
		wanted := webhook.Subscription{URL: *address}
		if *address == "-" {
			text, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), longestURL))
			if err != nil {
				return fmt.Errorf("read the URL: %w", err)
			}
			wanted.URL = strings.TrimSpace(string(text))
		}
		if err := webhook.CheckURL(wanted.URL); err != nil && flags.Changed("url") {
			return fmt.Errorf("--url: %w", err)
		}
		// A new URL alone must not widen what the receiver is told.
		var list webapi.WebhookList
		if err := api.Get(ctx, "/webhooks", &list); err != nil {
			return err
		}
		for _, t := range list.Webhooks {
			if t.Name == args[0] {
				wanted.Filter = t.Filter
			}
		}
		if flags.Changed("event") {
			wanted.Events = nil
			for _, event := range *events {
				wanted.Events = append(wanted.Events, webhook.Type(event))
			}
		}
		if flags.Changed("pool") {
			wanted.Pools = *pools
		}
		if flags.Changed("team") {
			wanted.Teams = *teams
		}
		return showChange(ctx, c, api, http.MethodPut, webhookPath(args[0]), wanted, c.showSecret)
	})
	return cmd
}

func (c *cli) showSecret(t *webhook.Target) {
	say(c.progress, "The webhook %s goes to %s. Events: %s. Pools: %s. Teams: %s.", t.Name, t.Host, filterText(t.Events), filterText(t.Pools), filterText(t.Teams))
	if t.Secret != "" {
		say(c.progress, "Its secret is shown only now.")
		say(c.out, "%s", t.Secret)
	}
}

func (c *cli) testWebhookCommand() *cobra.Command {
	return &cobra.Command{
		Use: "test NAME", Short: "Send a test event, and fail unless it arrives", Args: cobra.ExactArgs(1),
		RunE: c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
			var answer json.RawMessage
			var sent webhook.Delivery
			if err := api.Do(ctx, webhookPath(args[0])+"/test", nil, &answer); err != nil {
				return err
			}
			if err := client.Decode(answer, &sent); err != nil {
				return err
			}
			err := show(c, answer, func(*webhook.Delivery) { say(c.out, "Delivery %d is %s", sent.ID, sent.State) })
			if err == nil && sent.State != webhook.Delivered {
				err = fmt.Errorf("the test did not arrive: %s", lastResult(&sent))
			}
			return err
		}),
	}
}

func lastResult(d *webhook.Delivery) string {
	if len(d.Attempts) == 0 {
		return ""
	}
	last := d.Attempts[len(d.Attempts)-1]
	if last.Error != "" {
		return last.Error
	}
	return fmt.Sprintf("%d in %d ms", last.Status, last.Millis)
}

func (c *cli) webhookLogCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "log NAME", Short: "List a webhook's deliveries, newest first", Args: cobra.ExactArgs(1)}
	state := cmd.Flags().String("state", "", "only those in this `STATE`: pending, delivered or failed")
	before := cmd.Flags().String("before", "", "only those older than this `ID`")
	limit := cmd.Flags().Int("limit", 20, "show `N` deliveries")
	cmd.RunE = c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
		query := url.Values{"state": {*state}, "before": {*before}, "limit": {strconv.Itoa(*limit)}}
		return showPath(ctx, c, api, webhookPath(args[0])+"/deliveries?"+query.Encode(), func(page *webhook.DeliveryPage) {
			rows := make([][]any, len(page.Deliveries))
			for i, d := range page.Deliveries {
				rows[i] = []any{d.ID, d.Created.Local().Format(time.DateTime), string(d.Type), d.Pool, string(d.State), count(len(d.Attempts)), lastResult(d)}
			}
			printTable(c.out, []string{"id", "queued", "event", "pool", "state", "attempts", "last result"}, rows)
			if page.Next != 0 {
				say(c.progress, "There are older ones: add --before %d", page.Next)
			}
		})
	})
	return cmd
}

func (c *cli) deliveryCommand(verb, summary string) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NAME ID", Short: summary, Args: cobra.ExactArgs(2),
		RunE: c.calling(app.Changing, func(ctx context.Context, api *client.Client, args []string) error {
			path := webhookPath(args[0]) + "/deliveries/" + url.PathEscape(args[1]) + "/" + verb
			return showChange(ctx, c, api, http.MethodPost, path, nil, func(d *webhook.Delivery) {
				say(c.out, "Delivery %d is now %s", d.ID, d.State)
			})
		}),
	}
}
