// Command heat solves the heat equation in a cube, checks itself against the
// analytic solution, and resumes from a checkpoint to the very same bits.
//
// With -dir it keeps its checkpoints there: kill it at any moment and start it
// again, and it ends as if it had never stopped.
package main

import (
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io/fs"
	"log"
	"os"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
)

var (
	side  = flag.Int("n", 64, "grid points along each axis")
	steps = flag.Int("steps", 400, "time steps")
	every = flag.Int("every", 50, "steps between checkpoints")
	dir   = flag.String("dir", "", "folder for the checkpoints; without it, a temporary one")
	byAt  = flag.Bool("indexed", true, "step with a compiled loop of At and Set; if false, with Combine")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *side < 3 || *steps < 0 || *every < 1 {
		log.Fatal("heat: -n must be at least 3, -every at least 1, and -steps not negative")
	}
	run := demonstrate
	if *dir != "" {
		run = func() error { return finish(*dir, nil) }
	}
	if err := run(); err != nil {
		log.Fatal("heat: ", err)
	}
}

// solve runs up to a step, from the newest checkpoint in dir if there is one.
func solve(dir string, until int) (s *state, err error) {
	series, err := checkpoint.OpenSeries(dir, 2)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, series.Close()) }()

	s = newState(*side)
	if step, err := series.Latest(s); err == nil {
		fmt.Println("resumed from step", step)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for s.Step < until {
		s.advance(*byAt)
		if s.Step%*every == 0 || s.Step == until {
			if err := series.SaveAsync(s.Step, s); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// finish runs to the end, and checks the result: against the analytic solution, and
// against an unbroken run if one is given.
func finish(dir string, unbroken *state) error {
	s, err := solve(dir, *steps)
	if err != nil {
		return err
	}
	digest := crc32.NewIEEE()
	for x := range s.U.Values() {
		fmt.Fprintf(digest, "%x", x)
	}
	fmt.Printf("step %d: peak %.6f, digest %08x\n", s.Step, strided.Max(s.U), digest.Sum32())
	fmt.Printf("largest error against the analytic solution: %.1e\n", s.error())
	switch {
	case !(s.error() <= s.tolerance()):
		return fmt.Errorf("the error is above %.1e", s.tolerance())
	case unbroken == nil:
		return nil
	case !strided.Equal(s.U, unbroken.U):
		return errors.New("the resumed run differs from the unbroken one")
	}
	fmt.Println("the resumed run has the same bits as an unbroken one")
	return nil
}

// demonstrate stops a run halfway, and resumes it from its files.
func demonstrate() error {
	dir, err := os.MkdirTemp("", "heat")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	unbroken := newState(*side)
	for unbroken.Step < *steps {
		unbroken.advance(*byAt)
	}
	if _, err := solve(dir, *steps/2); err != nil {
		return err
	}
	return finish(dir, unbroken)
}
