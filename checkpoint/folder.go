package checkpoint

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
)

// folder is the files of a series, as its writer knows them. It decides which steps
// may be saved, and which files go.
type folder struct {
	dir  string
	keep int

	steps    []int        // rising
	rewound  []int        // the steps that were set aside
	trusted  bool         // the two are kept up to date, since a listing would be slow
	damaged  map[int]bool // steps known to be
	saved    int          // the step that was saved last
	unpruned bool         // that save could not remove all that it should
}

func (f *folder) path(step int) string { return stepPath(f.dir, step) }

func (f *folder) rewoundPath(step int) string { return f.path(step) + container.RewoundEnding }

func (f *folder) list() error {
	names, err := atomicfile.Disk.List(f.dir)
	if err != nil {
		return err
	}
	f.steps = container.Steps(names)
	f.rewound = container.RewoundSteps(names)
	f.trusted = len(names) > atomicfile.Crowd
	return nil
}

// split returns the steps up to step, and those above it.
func (f *folder) split(step int) (upTo, above []int) {
	n, found := slices.BinarySearch(f.steps, step)
	if found {
		n++
	}
	return f.steps[:n], f.steps[n:]
}

// newestUndamaged reads steps from the last, until one is not damaged. It returns
// that step, or -1, with any other reason why it could not be read.
func (f *folder) newestUndamaged(steps []int) (int, error) {
	for _, step := range slices.Backward(steps) {
		if f.damaged[step] {
			continue
		}
		if err := verify(f.path(step)); !fault.IsDamage(err) {
			return step, err
		}
		f.damaged[step] = true
	}
	return -1, nil
}

func verify(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	reader, err := readerOf(f)
	if err != nil {
		return err
	}
	return reader.Verify(&container.Meter{})
}

// admit fails if step may not be saved.
func (f *folder) admit(step int) error {
	if step < 0 {
		return errors.New("the step is negative")
	}
	_, above := f.split(step)
	if !f.trusted || len(above) > 0 { // which someone may have removed
		if err := f.list(); err != nil {
			return err
		}
		_, above = f.split(step)
	}
	if newer, _ := f.newestUndamaged(above); newer >= 0 {
		return fmt.Errorf("the series has reached step %d; resume from Latest, or Rewind first", newer)
	}
	return nil
}

// add has write make the file of a step that was admitted, and then prunes.
func (f *folder) add(step int, write func(path string) error) error {
	trusted := f.trusted
	f.trusted = false // a write that fails may have placed its file
	if err := write(f.path(step)); err != nil {
		return err
	}
	f.trusted = trusted
	if n, found := slices.BinarySearch(f.steps, step); !found {
		f.steps = slices.Insert(f.steps, n, step)
	}
	delete(f.damaged, step)
	f.saved = step
	f.prune()
	return nil
}

// prune removes what the step that was saved last has made needless. A file that
// cannot be removed, say because a reader has it open, is left for the next time.
func (f *folder) prune() {
	f.unpruned = false
	surplus := f.surplus()
	left := f.remove(f.steps[:surplus], f.path)
	f.steps = f.steps[surplus-len(left):]
	copy(f.steps, left)
	f.rewound = f.remove(f.rewound, f.rewoundPath)
}

// surplus counts the steps that are older than those to keep. Steps that are known
// to be damaged, or are above the one saved, do not count as kept.
func (f *folder) surplus() int {
	if f.keep == 0 {
		return 0
	}
	upTo, _ := f.split(f.saved)
	kept := 0
	for n, step := range slices.Backward(upTo) {
		if !f.damaged[step] {
			kept++
		}
		if kept == f.keep {
			return n
		}
	}
	return 0
}

// remove removes the files of some steps, and returns those that are left.
func (f *folder) remove(steps []int, path func(step int) string) (left []int) {
	var failure error
	for _, step := range steps {
		if err := atomicfile.Disk.Remove(path(step)); err != nil && !errors.Is(err, os.ErrNotExist) {
			left = append(left, step)
			failure = err
		}
	}
	if failure != nil {
		f.unpruned = true
		slog.Warn("leaving old checkpoints for later", "steps", left, "error", failure)
	}
	return left
}

// rewind sets the steps above step aside: all of them, or after an error none.
func (f *folder) rewind(step int) error {
	if err := f.list(); err != nil {
		return err
	}
	upTo, above := f.split(step)
	if len(above) == 0 {
		return nil
	}
	good, err := f.newestUndamaged(upTo)
	if err != nil {
		return fmt.Errorf("the run could not resume from step %d: %w", good, err)
	}
	if good < 0 {
		return fmt.Errorf("there is no good step up to %d to resume from, and the next is %d; to start afresh, move or remove the folder", step, above[0])
	}
	f.trusted = false
	f.unpruned = false // what was surplus may be needed now
	for n, newer := range slices.Backward(above) {
		if err := atomicfile.Rename(f.path(newer), f.rewoundPath(newer)); err != nil {
			return errors.Join(err, f.bringBack(above[n+1:]))
		}
	}
	if err := atomicfile.Disk.SyncDir(f.dir); err != nil {
		return errors.Join(err, f.bringBack(above))
	}
	return nil
}

func (f *folder) bringBack(steps []int) (err error) {
	for _, step := range steps {
		err = errors.Join(err, atomicfile.Rename(f.rewoundPath(step), f.path(step)))
	}
	return err
}
