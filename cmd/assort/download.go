package main

import (
	"context"
	"errors"
	"io"
	"net/url"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/export"
)

// download saves a route's file in the format that out names. Without out it
// prints CSV or, for --json, JSON Lines.
func (c *cli) download(ctx context.Context, api *client.Client, path string, query url.Values, out string) (err error) {
	format := export.CSV
	if out != "" {
		if format, err = export.FormatOf(out); err != nil {
			return err
		}
	} else if c.json {
		format = export.JSONLines
	}
	query.Set("format", string(format))
	path += "?" + query.Encode()
	if out != "" {
		return c.save(ctx, api, path, nil, out)
	}
	screen := transform.NewWriter(c.out, runes.Map(harmless))
	return errors.Join(api.Download(ctx, path, screen), screen.Close())
}

// save replaces the file out with a route's answer, once that is whole.
func (c *cli) save(ctx context.Context, api *client.Client, path string, question any, out string) error {
	defer c.progress.end()
	return api.Save(ctx, path, question, func(fill func(io.Writer) error) error {
		return export.Replace(out, func(w io.Writer) error { return fill(c.progress.counted(out, w)) })
	})
}
