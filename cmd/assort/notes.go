package main

import (
	"context"
	"io"
	"log/slog"
	"slices"
)

// noteHandler logs for a person who watches one command: no times, no levels.
type noteHandler struct {
	out   io.Writer
	attrs []slog.Attr
	least slog.Level
}

func (h *noteHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.least }

func (h *noteHandler) Handle(_ context.Context, record slog.Record) error {
	line := record.Message
	record = record.Clone()
	record.AddAttrs(h.attrs...)
	record.Attrs(func(attr slog.Attr) bool {
		line += "; " + attr.Key + ": " + attr.Value.String()
		return true
	})
	say(h.out, "%s", line)
	return nil
}

func (h *noteHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return &noteHandler{out: h.out, attrs: slices.Concat(h.attrs, attrs), least: h.least}
}

func (h *noteHandler) WithGroup(string) slog.Handler { return h }
