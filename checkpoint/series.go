package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
)

// Series is the checkpoints of one run, in a folder, by step. It has one writer,
// under a lock. It removes only its own files, and only once a newer one is on the
// disk. Its methods may be called from many goroutines.
//
// Every method first waits for a background save, and if that failed, returns its
// error and does nothing else.
type Series struct {
	dir     string
	keep    int
	options *options

	mu       sync.Mutex
	lock     *flock.Flock // nil once closed
	pending  chan error   // of a background save
	snapshot container.Snapshot
	damaged  map[int]bool // steps known to be
}

// rewound ends the names of files that Rewind has set aside.
const rewound = ".rewound"

// OpenSeries opens the series in dir, which it creates if need be. keep is the
// number of checkpoints to retain, or 0 for all. The options apply to every save and
// load. It fails if another Series has the folder open, in any process.
func OpenSeries(dir string, keep int, opts ...Option) (*Series, error) {
	s, err := openSeries(dir, keep, gather(opts))
	return s, describe("open series", dir, err)
}

func openSeries(dir string, keep int, o *options) (*Series, error) {
	if keep < 0 {
		return nil, fmt.Errorf("keep is %d, which is negative", keep)
	}
	dir, err := filepath.Abs(dir) // the program may change folders
	if err != nil {
		return nil, err
	}
	if err := makeDir(dir); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, ".lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errors.New("another writer has it locked")
	}
	return &Series{dir: dir, keep: keep, options: o, lock: lock, damaged: map[int]bool{}}, nil
}

// makeDir is os.MkdirAll that also survives a power cut.
func makeDir(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := makeDir(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return atomicfile.Disk.SyncDir(parent)
}

func (s *Series) path(step int) string { return filepath.Join(s.dir, container.StepName(step)) }

// do runs f alone, after any background save.
func (s *Series) do(f func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lock == nil {
		return describe("series", s.dir, fs.ErrClosed)
	}
	if err := s.wait(); err != nil {
		return err
	}
	return f()
}

func (s *Series) wait() error {
	pending := s.pending
	if s.pending = nil; pending == nil {
		return nil
	}
	return <-pending
}

// Steps returns the steps that have a file, in rising order. It verifies none.
func (s *Series) Steps() (steps []int, err error) {
	err = s.do(func() error {
		steps, err = s.steps()
		return describe("list", s.dir, err)
	})
	return steps, err
}

func (s *Series) steps() ([]int, error) {
	names, err := atomicfile.Disk.List(s.dir)
	return container.Steps(names), err
}

// Save saves state as a step, as the function [Save] does, and then prunes. It is
// an error to save a negative step, or one below the newest good one: a program
// that starts again by mistake must not erase its run. See [Series.Rewind].
func (s *Series) Save(step int, state any) error {
	return s.do(func() error {
		contents, err := s.prepare(step, state)
		if err != nil {
			return err
		}
		return s.write(step, contents)
	})
}

// SaveAsync is [Series.Save], but returns once it has copied the state, which
// takes as much memory again. The rest goes on in the background.
func (s *Series) SaveAsync(step int, state any) error {
	return s.do(func() error {
		contents, err := s.prepare(step, state)
		if err != nil {
			return err
		}
		contents.Detach(&s.snapshot)
		done := make(chan error, 1)
		s.pending = done
		go func() { done <- s.write(step, contents) }()
		return nil
	})
}

func (s *Series) prepare(step int, state any) (*container.Contents, error) {
	if err := s.checkOrder(step); err != nil {
		return nil, describe(fmt.Sprint("save step ", step, " in"), s.dir, err)
	}
	contents, err := encode(state)
	return contents, describe("save", s.path(step), err)
}

func (s *Series) checkOrder(step int) error {
	if step < 0 {
		return errors.New("the step is negative")
	}
	steps, err := s.steps()
	for _, newer := range slices.Backward(steps) {
		if newer <= step || s.damaged[newer] {
			continue
		}
		if s.damaged[newer] = fault.IsDamage(verify(s.path(newer))); !s.damaged[newer] {
			return fmt.Errorf("the series has reached step %d; resume from Latest, or Rewind first", newer)
		}
	}
	return err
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

func (s *Series) write(step int, contents *container.Contents) error {
	if err := save(s.path(step), contents, s.options); err != nil {
		return describe("save", s.path(step), err)
	}
	delete(s.damaged, step)
	return describe(fmt.Sprint("step ", step, " is saved, but not pruned in"), s.dir, s.prune(step))
}

// prune keeps the newest steps up to the one just saved. Files that are known to
// be damaged do not count.
func (s *Series) prune(saved int) error {
	names, err := atomicfile.Disk.List(s.dir)
	remove := func(path string) { err = errors.Join(err, atomicfile.Disk.Remove(path)) }
	kept := 0
	for _, step := range slices.Backward(container.Steps(names)) {
		switch {
		case step > saved:
		case kept == s.keep && s.keep > 0:
			remove(s.path(step))
		case !s.damaged[step]:
			kept++
		}
	}
	for _, name := range names {
		if own, aside := strings.CutSuffix(name, rewound); aside && len(container.Steps([]string{own})) == 1 {
			remove(filepath.Join(s.dir, name))
		}
	}
	return err
}

// Load loads one step, as the function [Load] does.
func (s *Series) Load(step int, state any) error {
	return s.do(func() error { return describe("load", s.path(step), load(s.path(step), state, s.options)) })
}

// Latest loads the newest checkpoint and returns its step. It falls back past
// damaged files only, and logs each with [slog.Warn]. Any other failure, such as a
// field that the state has gained, is returned. The error wraps fs.ErrNotExist
// only if there are no checkpoints at all.
func (s *Series) Latest(state any) (step int, err error) {
	err = s.do(func() error {
		step, err = s.latest(state)
		return err
	})
	return step, err
}

func (s *Series) latest(state any) (int, error) {
	steps, err := s.steps()
	if err == nil && len(steps) == 0 {
		return 0, describe("resume", s.dir, fmt.Errorf("there are no checkpoints: %w", fs.ErrNotExist))
	}
	err = describe("list", s.dir, err)
	var damage []error
	for _, step := range slices.Backward(steps) {
		if err = describe("load", s.path(step), load(s.path(step), state, s.options)); err == nil {
			return step, nil
		}
		if !fault.IsDamage(err) {
			break
		}
		slog.Warn("passing over a damaged checkpoint", "step", step, "error", err)
		s.damaged[step], damage, err = true, append(damage, err), nil
	}
	if errors.Is(err, fs.ErrNotExist) { // which would tell the caller to start afresh
		err = errors.New(err.Error())
	}
	if err == nil {
		err = describe("resume", s.dir, fmt.Errorf("every checkpoint is damaged: %w", errors.Join(damage...)))
	}
	return 0, err
}

// Rewind takes the steps above step out of the series, so that the run can go on
// from there. Their files are renamed to end in .rewound, and are removed only
// when the next checkpoint is on the disk.
func (s *Series) Rewind(step int) error {
	return s.do(func() error { return describe("rewind", s.dir, s.rewind(step)) })
}

func (s *Series) rewind(step int) error {
	steps, err := s.steps()
	if err != nil {
		return err
	}
	for _, newer := range slices.Backward(steps) {
		if newer <= step {
			break
		}
		if err := atomicfile.Disk.Rename(s.path(newer), s.path(newer)+rewound); err != nil {
			return err
		}
	}
	return atomicfile.Disk.SyncDir(s.dir)
}

// Close waits for a background save, and releases the lock even if that failed.
// Closing again does nothing.
func (s *Series) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	lock := s.lock
	if s.lock = nil; lock == nil {
		return nil
	}
	return errors.Join(s.wait(), describe("unlock", s.dir, lock.Unlock()))
}
