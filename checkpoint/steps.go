package checkpoint

import (
	"cmp"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/format/container"
)

// Steps returns the steps of the [Series] in dir, in rising order. It verifies none.
// It takes no lock and writes nothing, so the series may be running, and may prune a
// step before the caller opens it.
func Steps(dir string) ([]int, error) {
	const tries = 8 // since a listing may miss both the step that a save adds and the one that it prunes
	for try := 1; ; try++ {
		names, err := atomicfile.Disk.List(cmp.Or(dir, "."))
		if err != nil {
			return nil, describe("list", dir, err)
		}
		if steps := container.Steps(names); len(steps) > 0 || try == tries {
			return steps, nil
		}
	}
}

// OpenStep opens one step of the [Series] in dir, as [Open] does. It takes no lock and
// writes nothing. The error wraps fs.ErrNotExist if there is no such step.
func OpenStep(dir string, step int) (*File, error) { return Open(stepPath(dir, step)) }

func stepPath(dir string, step int) string { return atomicfile.Join(dir, container.StepName(step)) }
