package main

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressInterval keeps a running count from filling a log.
const progressInterval = 3 * time.Second

// unknown is the total of work that cannot be measured.
const unknown = -1

// progress is standard error. On a terminal it keeps a bar under what is
// written to it, and elsewhere it prints a plain line now and then.
type progress struct {
	out io.Writer

	mu     sync.Mutex
	bar    *progressbar.ProgressBar
	task   string
	total  int64
	said   string
	saidAt time.Time
}

// Write prints above the bar.
func (p *progress) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear() // the next step draws it again
	}
	return p.out.Write(text)
}

// width returns the terminal's, or 0 for a pipe or a file.
func (p *progress) width() int {
	file, ok := p.out.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return width
}

// step tells how far a task has come, in words and as a part of a total.
func (p *progress) step(task, words string, done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	width, began := p.width(), task != p.task
	if began {
		p.task, p.saidAt = task, time.Now()
	}
	if width == 0 {
		if words != "" && words != p.said && time.Since(p.saidAt) > progressInterval {
			say(p.out, "  %s", oneLine(words))
			p.said, p.saidAt = words, time.Now()
		}
		return
	}
	if !began && time.Since(p.saidAt) < pollInterval/2 {
		return
	}
	p.saidAt = time.Now()
	const barWidth, figuresWidth = 20, 22
	if began || p.bar == nil || total != p.total {
		p.erase()
		p.total = total
		p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(p.out), progressbar.OptionSetWidth(barWidth),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionUseANSICodes(true))
	}
	if words != "" {
		task += ": " + oneLine(words)
	}
	// A line that wraps could not be drawn over.
	p.bar.Describe(runewidth.Truncate(task, max(width-barWidth-figuresWidth, 1), "…"))
	if total != unknown {
		done = min(done, total-1) // a full bar would count as finished, and stay
	}
	_ = p.bar.Set64(done)
}

// end takes the bar away.
func (p *progress) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.task = ""
}

func (p *progress) erase() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}

// counted returns a writer that reports a task's bytes as they pass.
func (p *progress) counted(task string, w io.Writer) io.Writer {
	return &countedWriter{p: p, task: task, w: w}
}

type countedWriter struct {
	p       *progress
	task    string
	w       io.Writer
	written int64
}

func (c *countedWriter) Write(data []byte) (int, error) {
	n, err := c.w.Write(data)
	c.written += int64(n)
	c.p.step(c.task, humanize.Bytes(uint64(c.written))+" written", c.written, unknown)
	return n, err
}
