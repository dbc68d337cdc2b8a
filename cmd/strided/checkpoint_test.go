package main

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

// richState has what came with version 2 of the format.
type richState struct {
	Roomy     []int8
	All, Tail []string
	Err       error
	Started   time.Time
}

func newRichState() *richState {
	all := slices.Repeat([]string{"a", "b", "c", "d"}, 100) // long enough for a part to be stored once
	return &richState{
		Roomy:   make([]int8, 2, 100),
		All:     all,
		Tail:    all[2:],
		Err:     &fs.PathError{Op: "open", Path: "x", Err: errors.New("no")},
		Started: time.Date(2020, 1, 1, 0, 0, 0, 0, model.Must(time.LoadLocation("Europe/Berlin"))),
	}
}

func TestCapacitiesPartsErrorsAndZones(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, checkpoint.Save("a.ckpt", newRichState()))
	assert.Regexp(t, `Roomy .* capacity 100\n`, command(t, 0, "ls|a.ckpt"))
	for name, want := range map[string]string{
		"Tail":     "the same as All[2:400]",
		"Tail[1]":  `"d"`,
		"Err":      `"open x: no"`,
		"Err.Path": `"x"`,
		"Started":  "2020-01-01T00:00:00+01:00 in Europe/Berlin",
	} {
		assert.Equal(t, want, command(t, 0, "show|a.ckpt|"+name))
	}

	command(t, 0, "convert|a.ckpt|small.ckpt|--compress")
	command(t, 0, "convert|small.ckpt|again.ckpt")
	assert.Equal(t, model.Must(os.ReadFile("a.ckpt")), model.Must(os.ReadFile("again.ckpt")))
	remarks := command(t, 0, "convert|a.ckpt|a.npz|--allow-drop")
	for _, name := range []string{"Tail", "Err", "Started"} {
		assert.Contains(t, remarks, "left out "+name+":")
	}

	for want, change := range map[string]func(s *richState){
		"All[1:399]":                  func(s *richState) { s.Tail = s.All[1:399] },
		`against error "other"`:       func(s *richState) { s.Err = errors.New("other") },
		"against error nil":           func(s *richState) { s.Err = nil },
		"Err.(Errno): only in b.ckpt": func(s *richState) { s.Err = syscall.Errno(2) },
		"in Europe/Paris":             func(s *richState) { s.Started = s.Started.In(model.Must(time.LoadLocation("Europe/Paris"))) },
		`+01:00 "Europe/Berlin"`:      func(s *richState) { s.Started = s.Started.In(time.FixedZone("Europe/Berlin", 3600)) },
	} {
		other := newRichState()
		change(other)
		require.NoError(t, checkpoint.Save("b.ckpt", other))
		assert.Contains(t, command(t, 1, "diff|a.ckpt|b.ckpt"), want)
	}
}
