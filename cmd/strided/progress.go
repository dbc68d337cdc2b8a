package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress shows a bar on a terminal, once work has taken a while.
type progress struct {
	terminal    *os.File // nil if there is none
	task        string
	start       time.Time
	done, total int64
	bar         *progressbar.ProgressBar
}

func (c *console) progress(task string, total int64) *progress {
	p := &progress{task: task, start: time.Now(), total: total}
	if f, ok := c.err.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.terminal = f
	}
	return p
}

func (p *progress) add(bytes int) { p.set(p.done+int64(bytes), p.total) }

// count is add for the block pipeline.
func (p *progress) count(bytes int64) error {
	p.set(p.done+bytes, p.total)
	return nil
}

// set draws the bar, whose failure is no reason to stop.
func (p *progress) set(done, total int64) {
	const patience = 300 * time.Millisecond
	if p.done = done; p.terminal == nil || total == 0 || time.Since(p.start) < patience {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(p.terminal), progressbar.OptionSetDescription(p.task),
			progressbar.OptionShowBytes(true), progressbar.OptionUseIECUnits(true), progressbar.OptionSetWidth(25),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set64(min(done, total))
}

// finish clears the bar. It may be shown again by further work.
func (p *progress) finish() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
