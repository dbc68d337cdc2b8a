package difftest

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/strided/strided/internal/compile/x86"
	"github.com/strided/strided/internal/engine"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/walk"
)

// tally counts what has been tried.
type tally struct {
	Scenes, Panics int
	// Calls are those of nests that did not panic while machine code was to be had, and the rest are some of them.
	Calls, Compiled, Threaded, Streamed, Private int
}

func (t *tally) add(u tally) {
	t.Scenes += u.Scenes
	t.Panics += u.Panics
	t.Calls += u.Calls
	t.Compiled += u.Compiled
	t.Threaded += u.Threaded
	t.Streamed += u.Streamed
	t.Private += u.Private
}

// trial is the testing of one case.
type trial struct {
	*Case
	tally
	elements []Element
	log      io.Writer // is told of each scene and call beforehand, in case it is the last

	reports []*engine.Report // of the call in hand
	excuse  *engine.Report   // of a nest that ran as the plain loop in an ordinary scene
}

// sceneMark begins the log of a scene.
const sceneMark = "scene "

func (t *trial) run(first, end uint64) error {
	defer engine.Observe(func(r *engine.Report) { t.reports = append(t.reports, r) })()
	for number := first; number < end; number++ {
		if err := t.runScene(number); err != nil {
			return err
		}
	}
	if t.Compiled == 0 && t.excuse != nil {
		return errors.New("it never ran as machine code: " + t.excuse.String())
	}
	return nil
}

func (t *trial) runScene(number uint64) error {
	s := newScene(t.Case, number, t.elements)
	defer s.close()
	if s.shrunk {
		defer walk.Shrink()()
	}
	fmt.Fprintf(t.log, "%s%d: %v\n", sceneMark, number, s)
	want := s.call(t.Plain, t.Rough)
	t.Scenes++
	if want.panic != "" {
		t.Panics++
	}
	var narrower *outcome // at the last level that ran machine code alone
	for _, level := range kernel.Levels() {
		got, err := t.runLevel(s, level, want)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(t.reports, func(r *engine.Report) bool { return r.Way != engine.Compiled }) {
			continue
		}
		if narrower != nil {
			if err := s.compare(got, *narrower, RoughTally); err != nil {
				return fmt.Errorf("the levels disagree: %w", err)
			}
		}
		narrower = &got
	}
	return nil
}

// runLevel calls the Fast form with one thread and with more.
func (t *trial) runLevel(s *scene, level kernel.Level, want outcome) (outcome, error) {
	defer kernel.Use(kernel.Use(level))
	var outcomes [2]outcome
	for i, threads := range []int{1, oneOf(s.random, 2, 3, 8)} {
		fmt.Fprintf(t.log, "at level %v with %d threads\n", level, threads)
		runtime.GOMAXPROCS(threads)
		t.reports = nil
		got := s.call(t.Fast, t.Rough)
		if want.panic == "" {
			t.count(s.oddities == nil && slices.Min(s.sizes) > 3)
		}
		err := comparePanics(got, want, !t.Risky && !slices.Contains(s.sizes, 0))
		if err == nil {
			err = s.compare(got, want, RoughTally, Rough)
		}
		if err != nil {
			return got, fmt.Errorf("%w\n%v", err, t.reports)
		}
		outcomes[i] = got
	}
	if err := s.compare(outcomes[1], outcomes[0]); err != nil {
		return want, fmt.Errorf("the number of threads matters: %w\n%v", err, t.reports)
	}
	return outcomes[0], nil
}

func (t *trial) count(ordinary bool) {
	if !x86.Available() {
		return
	}
	for _, r := range t.reports {
		t.Calls++
		if r.Way != engine.Compiled {
			if ordinary {
				t.excuse = r
			}
			continue
		}
		t.Compiled++
		if r.Threads > 1 {
			t.Threaded++
		}
		if r.Streamed {
			t.Streamed++
		}
		if r.Private {
			t.Private++
		}
	}
}
