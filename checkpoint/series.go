package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"sync"

	"github.com/strided/strided/internal/atomicfile"
	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
)

// Series is the checkpoints of one run, in a folder, by step. It has one writer,
// under a lock. It removes only its own files, and only once a newer one is on the
// disk. Its methods may be called from many goroutines.
//
// Every method first waits for a background save, and if that failed or panicked,
// returns its error and does nothing else. A [Progress] function may call Steps, which
// then does not wait, and gets an error from the other methods.
//
// Programs that only read a series use [Steps] and [OpenStep].
type Series struct {
	options *options
	unlock  func() error
	reentry reentry

	mu         sync.Mutex
	closed     bool
	background background

	// These belong to the background save if there is one, and else to the holder of mu.
	folder   folder
	snapshot container.Snapshot
}

// OpenSeries opens the series in dir, which it creates if need be. keep is the
// number of checkpoints to retain, or 0 for all. The options apply to every save and
// load. It fails if another Series has the folder open on this machine, or on any
// machine if the file system's locks reach that far.
func OpenSeries(dir string, keep int, opts ...Option) (*Series, error) {
	s, err := openSeries(dir, keep, gather(opts))
	return s, describe("open series", dir, err)
}

func openSeries(dir string, keep int, o *options) (*Series, error) {
	if keep < 0 {
		return nil, fmt.Errorf("keep is %d, which is negative", keep)
	}
	dir, err := atomicfile.MakeFolder(dir)
	if err != nil {
		return nil, err
	}
	unlock, err := atomicfile.LockFolder(dir)
	if err != nil {
		return nil, err
	}
	s := &Series{options: o, unlock: unlock, folder: folder{dir: dir, keep: keep, damaged: map[int]bool{}}}
	o.progress = s.reentry.watch(o.progress)
	if err := s.folder.list(); err != nil {
		return nil, errors.Join(err, unlock())
	}
	return s, nil
}

func (s *Series) describe(task string, err error) error { return describe(task, s.folder.dir, err) }

// alone runs f while no other method runs.
func (s *Series) alone(f func() error) error {
	if s.reentry.inside() {
		return s.describe("series", errReentry)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return f()
}

// do runs f alone, after any background save, unless that failed or the series is closed.
func (s *Series) do(f func() error) error {
	return s.alone(func() error {
		if s.closed {
			return s.describe("series", fs.ErrClosed)
		}
		if err := s.background.wait(); err != nil {
			return err
		}
		return f()
	})
}

// Steps returns the steps that have a file, in rising order. It verifies none.
func (s *Series) Steps() (steps []int, err error) {
	if s.reentry.inside() {
		return Steps(s.folder.dir)
	}
	err = s.do(func() error {
		steps, err = Steps(s.folder.dir)
		return err
	})
	return steps, err
}

// Save saves state as a step, as the function [Save] does, and then prunes. It is
// an error to save a negative step, or one below the newest good one: a program
// that starts again by mistake must not erase its run. See [Series.Rewind].
//
// An old file that cannot be removed is logged with [slog.Warn], and tried again at
// the next save and at Close.
func (s *Series) Save(step int, state any) error {
	return s.do(func() error {
		contents, err := s.prepare(step, state)
		if err != nil {
			return err
		}
		return s.describeSave(step, s.write(step, contents))
	})
}

// SaveAsync is [Series.Save], but returns once it has copied the state, which
// takes as much memory again until Close. The rest goes on in the background.
func (s *Series) SaveAsync(step int, state any) error {
	return s.do(func() error {
		contents, err := s.prepare(step, state)
		if err != nil {
			return err
		}
		contents.Detach(&s.snapshot)
		s.background.start(
			func() error { return s.write(step, contents) },
			func(err error) error { return s.describeSave(step, err) })
		return nil
	})
}

func (s *Series) describeSave(step int, err error) error {
	return describe("save", s.folder.path(step), err)
}

func (s *Series) prepare(step int, state any) (*container.Contents, error) {
	if err := s.folder.admit(step); err != nil {
		return nil, s.describe(fmt.Sprint("save step ", step, " in"), err)
	}
	contents, err := encode(state)
	return contents, s.describeSave(step, err)
}

func (s *Series) write(step int, contents *container.Contents) error {
	return s.folder.add(step, func(path string) error { return save(path, contents, s.options) })
}

// Load loads one step, as the function [Load] does.
func (s *Series) Load(step int, state any) error {
	return s.do(func() error { return s.load(step, state) })
}

func (s *Series) load(step int, state any) error {
	path := s.folder.path(step)
	return describe("load", path, load(path, state, s.options))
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
	if err := s.folder.list(); err != nil {
		return 0, withoutNotExist(s.describe("list", err))
	}
	if len(s.folder.steps) == 0 {
		return 0, s.describe("resume", fmt.Errorf("there are no checkpoints: %w", fs.ErrNotExist))
	}
	var damage []error
	for _, step := range slices.Backward(s.folder.steps) {
		err := s.load(step, state)
		if err == nil {
			delete(s.folder.damaged, step) // someone may have restored it
			return step, nil
		}
		if !fault.IsDamage(err) {
			return 0, withoutNotExist(err)
		}
		slog.Warn("passing over a damaged checkpoint", "step", step, "error", err)
		s.folder.damaged[step] = true
		damage = append(damage, err)
	}
	return 0, s.describe("resume", fmt.Errorf("every checkpoint is damaged: %w", errors.Join(damage...)))
}

// withoutNotExist keeps an error from telling the caller to start afresh.
func withoutNotExist(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New(err.Error())
	}
	return err
}

// Rewind takes the steps above step out of the series, so that the run can go on
// from there. Their files are renamed to end in .rewound, and are removed only
// when the next checkpoint is on the disk.
//
// It first verifies the step that Latest would then load. If there is none, it fails
// and renames nothing. To start a run afresh, close the series and move or remove
// its folder.
func (s *Series) Rewind(step int) error {
	return s.do(func() error { return s.describe("rewind", s.folder.rewind(step)) })
}

// Close waits for a background save, and releases the lock even if that failed.
// Closing again does nothing.
func (s *Series) Close() error {
	return s.alone(func() error {
		if s.closed {
			return nil
		}
		s.closed = true
		err := s.background.wait()
		s.snapshot.Release()
		if s.folder.unpruned {
			s.folder.prune()
		}
		return errors.Join(err, s.describe("unlock", s.unlock()))
	})
}
