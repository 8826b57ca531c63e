package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/assort-dev/assort/ingest"
	"github.com/assort-dev/assort/internal/app"
	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/web/api"
)

func streamPath(name string) string { return "/streams/" + url.PathEscape(name) }

func (c *cli) streamsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "streams",
		Short: "Show the streams, send rows to one, or list the rows that it rejected",
		Args:  cobra.NoArgs,
		RunE: c.calling(app.Reading, func(ctx context.Context, api *client.Client, _ []string) error {
			return showPath(ctx, c, api, "/streams", c.printStreams)
		}),
	}
	cmd.AddCommand(c.streamSendCommand(), c.streamRejectsCommand())
	return cmd
}

func (c *cli) printStreams(list *api.StreamList) {
	rows := make([][]any, len(list.Streams))
	for i, stream := range list.Streams {
		latest := ""
		if stream.Latest != nil {
			latest = stream.Latest.Format(time.DateTime)
		}
		rows[i] = []any{stream.Name, count(stream.Rows), count(stream.Rejected), latest}
	}
	printTable(c.out, []string{"stream", "rows", "rejected", "latest"}, rows)
	for _, stream := range list.Streams {
		if stream.Error != "" {
			say(c.out, "%s: %s", stream.Name, stream.Error)
		}
		if kafka := stream.Kafka; kafka != nil && (kafka.Behind > 0 || kafka.Error != "") {
			say(c.out, "%s: %s behind the topic %s. %s", stream.Name, count(kafka.Behind).of("record"), kafka.Topic, kafka.Error)
		}
		for _, alert := range stream.Alerts {
			if alert.Firing > 0 {
				say(c.out, "%s: the alert %q is firing for %s", stream.Name, alert.Name, count(alert.Firing).of("subject"))
			}
		}
	}
}

func (c *cli) streamSendCommand() *cobra.Command {
	var encoding string
	cmd := &cobra.Command{
		Use:   "send STREAM FILE",
		Short: "Add a file's rows to a stream; sending it again adds nothing",
		Args:  cobra.ExactArgs(2),
		RunE: c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
			if info, err := os.Stat(args[1]); err == nil && info.Size() > ingest.MaxBody {
				return fmt.Errorf("%s is over %d MiB; gzip it, or send it in parts", args[1], ingest.MaxBody>>20)
			}
			body, err := os.ReadFile(args[1])
			if err != nil {
				return err
			}
			return showChange(ctx, c, api, http.MethodPost, streamPath(args[0])+"/rows?encoding="+url.QueryEscape(encoding), client.File(body), func(receipt *ingest.Receipt) {
				say(c.out, "%s accepted, %s rejected", count(receipt.Accepted).of("row"), count(receipt.Rejected))
				for _, row := range receipt.Reasons {
					say(c.out, "line %d: %s", row.Line, row.Reason)
				}
			})
		}),
	}
	cmd.Flags().StringVar(&encoding, "encoding", "", "the file's encoding, if not UTF-8")
	return cmd
}

func (c *cli) streamRejectsCommand() *cobra.Command {
	var (
		reason string
		limit  int
	)
	cmd := &cobra.Command{
		Use:   "rejects STREAM",
		Short: "List the rows that a stream rejected, newest first",
		Args:  cobra.ExactArgs(1),
		RunE: c.calling(app.Reading, func(ctx context.Context, api *client.Client, args []string) error {
			query := url.Values{"reason": {reason}, "limit": {strconv.Itoa(limit)}}
			return showPath(ctx, c, api, streamPath(args[0])+"/rejects?"+query.Encode(), func(page *ingest.RejectPage) {
				say(c.out, "%s\n", count(page.Count).of("rejected row"))
				rows := make([][]any, len(page.Rejects))
				for i, reject := range page.Rejects {
					rows[i] = []any{reject.Arrived.Format(time.DateTime), reject.Reason, reject.Text}
				}
				printTable(c.out, []string{"arrived", "reason", "row"}, rows)
			})
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "only rows whose reason holds this `TEXT`")
	cmd.Flags().IntVar(&limit, "limit", 20, "the most rows to show")
	return cmd
}
