package main

import (
	"errors"
	"io/fs"
	"os"

	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/format/container"
)

// isSeries reports whether a path is to be taken as the folder of a series.
func isSeries(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// stepChoice picks some of the steps of a series, of which there is at least one.
type stepChoice func(steps []int) []int

func allSteps(steps []int) []int   { return steps }
func newestStep(steps []int) []int { return steps[len(steps)-1:] }

// visitSteps calls visit for the chosen steps in a folder, and returns its errors. The
// series may be running: a step that fails because it has been pruned does not count,
// and if that leaves none, the folder is listed again.
func visitSteps(dir string, choose stepChoice, visit func(step int, file string) error) (failures []error) {
	const attempts = 100
	for range attempts {
		steps, err := checkpoint.Steps(dir)
		if err != nil {
			return []error{err}
		}
		if len(steps) == 0 {
			return []error{failed(dir, errors.New("the folder holds no checkpoints of a series"))}
		}
		anyLeft := false
		for _, step := range choose(steps) {
			file := atomicfile.Join(dir, container.StepName(step))
			err := visit(step, file)
			if err != nil && isGone(file) {
				continue
			}
			if err != nil {
				failures = append(failures, err)
			}
			anyLeft = true
		}
		if anyLeft {
			return failures
		}
	}
	return []error{failed(dir, errors.New("its steps are pruned faster than they can be read"))}
}

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
