package main

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/model"
)

func TestStepsThatArePrunedMeanwhile(t *testing.T) {
	for name, test := range map[string]struct {
		choose stepChoice
		saves  int // between the listing and the first visit
		want   []int
	}{
		"some":       {allSteps, 2, []int{3}},
		"all":        {allSteps, 3, []int{4, 5, 6}},
		"the newest": {newestStep, 3, []int{6}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			series := model.Must(checkpoint.OpenSeries(dir, 3))
			defer series.Close()
			last := 0
			saveUpTo := func(step int) {
				for last < step {
					last++
					require.NoError(t, series.Save(last, last))
				}
			}
			saveUpTo(3)
			var seen []int
			assert.Empty(t, visitSteps(dir, test.choose, func(step int, file string) error {
				saveUpTo(3 + test.saves)
				_, err := os.Stat(file)
				if err == nil {
					seen = append(seen, step)
				}
				return err
			}))
			assert.Equal(t, test.want, seen)
		})
	}
}

func TestStepsThatAreThereMustBeGood(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("run", 0o700))
	step := func(n int) string { return filepath.Join("run", container.StepName(n)) }
	require.NoError(t, checkpoint.Save(step(1), 1))
	require.NoError(t, os.WriteFile(step(2), nil, 0o600))
	assert.Regexp(t, "1.ckpt: ok\n.*2.ckpt: .*empty", command(t, 1, "verify|run"))
	command(t, 1, "show|run")

	require.NoError(t, os.Remove(step(2)))
	if err := os.Symlink("nowhere", step(2)); err != nil {
		t.Skip(err)
	}
	command(t, 1, "verify|run")
	command(t, 1, "ls|run")
}

func TestCommandsOnARunningSeries(t *testing.T) {
	dir := t.TempDir()
	file := func(step int) string { return filepath.Join(dir, container.StepName(step)) }
	require.NoError(t, checkpoint.Save(file(0), 0))
	data := model.Must(os.ReadFile(file(0)))
	stop := make(chan struct{})
	var writer sync.WaitGroup
	defer writer.Wait()
	defer close(stop)
	writer.Go(func() { // a series that keeps one step, without the time that syncing takes
		for step := 1; ; step++ {
			select {
			case <-stop:
				return
			default:
			}
			next := filepath.Join(dir, "next")
			assert.NoError(t, os.WriteFile(next, data, 0o600))
			assert.NoError(t, os.Rename(next, file(step)))
			_ = os.Remove(file(step - 1)) // Windows refuses while it is open
		}
	})
	for range 30 {
		for _, name := range []string{"verify", "ls", "show"} {
			assert.NotEmpty(t, command(t, 0, name+"|"+dir))
		}
	}
}
