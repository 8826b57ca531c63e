package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/mattn/go-runewidth"
)

func TestProgressInAPipeIsPlainLines(t *testing.T) {
	var printed strings.Builder
	p := &progress{out: &printed}
	p.step("load", "1 of 4", 1, 4)
	p.saidAt = p.saidAt.Add(-progressInterval - time.Second)
	p.step("load", "2 of 4", 2, 4)
	p.step("load", "3 of 4", 3, 4)
	p.end()
	if got := printed.String(); got != "  2 of 4\n" {
		t.Errorf("got %q, want one line, once the interval has passed", got)
	}
}

func TestProgressOnATerminalIsABarThatFits(t *testing.T) {
	const width = 60
	screen, terminal, err := pty.Open()
	if err == nil {
		err = pty.Setsize(terminal, &pty.Winsize{Rows: 10, Cols: width})
	}
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	t.Setenv("TERM", "xterm")
	p := &progress{out: terminal}
	p.step("load", strings.Repeat("很长的名字 ", 20), 2, 4)
	say(p, "a note")
	p.end()
	terminal.Close()
	shown, _ := io.ReadAll(screen) // which ends in an error on Linux
	if text := string(shown); !strings.Contains(text, "50% |██████████") || !strings.Contains(text, "\x1b[2K\ra note\r\n") {
		t.Errorf("got %q, want half a bar, which is erased for the note", text)
	}
	for line := range strings.SplitSeq(string(shown), "\r") {
		if runewidth.StringWidth(line) >= width {
			t.Errorf("%q would wrap", line)
		}
	}
}
