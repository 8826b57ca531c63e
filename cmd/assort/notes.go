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
}

func (h *noteHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

func (h *noteHandler) Handle(_ context.Context, record slog.Record) error {
	line, ofBuild := record.Message, false
	record = record.Clone()
	record.AddAttrs(h.attrs...)
	record.Attrs(func(attr slog.Attr) bool {
		line += "; " + attr.Key + ": " + attr.Value.String()
		ofBuild = ofBuild || attr.Key == "build"
		return true
	})
	// A command tells of its build in its own words.
	if !ofBuild || record.Level >= slog.LevelError {
		say(h.out, "%s", line)
	}
	return nil
}

func (h *noteHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return &noteHandler{out: h.out, attrs: slices.Concat(h.attrs, attrs)}
}

func (h *noteHandler) WithGroup(string) slog.Handler { return h }
