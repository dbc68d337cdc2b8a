package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/strided/strided/internal/model"
)

func TestProgressIsDrawnOnlyForLongWorkOnATerminal(t *testing.T) {
	drawn := func(isTerminal bool, age time.Duration) string {
		screen := model.Must(os.Create(filepath.Join(t.TempDir(), "screen")))
		defer screen.Close()
		p := (&console{err: screen}).progress("converting", 1000)
		if p.start = p.start.Add(-age); isTerminal {
			p.terminal = screen
		}
		p.add(500)
		p.finish()
		return string(model.Must(os.ReadFile(screen.Name())))
	}
	assert.Regexp(t, "converting +50%", drawn(true, time.Hour))
	assert.Empty(t, drawn(true, -time.Hour), "work that has only begun")
	assert.Empty(t, drawn(false, time.Hour), "a file")
}
