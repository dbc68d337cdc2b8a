// Command loops times the jobs of internal/workload/loops as plain loops, as Fast functions and
// in C++, and prints tables in Markdown. It first checks that all three do the same work.
//
// Each row is measured in a process of its own, so that none inherits huge pages or machine code
// from another. For a machine without Go or g++, build this command, have it build the C++
// with -build and -cppflags for that machine, and name the result there with -cpp.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/kernel"
)

var (
	pattern = flag.String("jobs", ".", "a regular expression for the rows to run, such as heat/50, ^call/ or ^first/")
	budget  = flag.Duration("time", 500*time.Millisecond, "to spend on each row, beyond five runs")
	left    = flag.Bool("left", false, "give the views the layout Left; C++ keeps its own")
	pad     = flag.Int("pad", 0, "pad the rows of the views to a multiple of this many bytes")
	level   = flag.Int("level", -1, "kernels: 0 portable, 1 AVX2, 2 AVX-512; the best if negative")
	profile = flag.String("cpuprofile", "", "a file for a profile of the Fast function on one thread; -jobs must choose one row")
	cpp     = flag.String("cpp", "", "a program from -build; without it, g++ builds one")
	buildTo = flag.String("build", "", "only build the C++ program, as this file")
	options = flag.String("cppflags", "-O3 -march=native", "options for g++")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal("loops: ", err)
	}
}

func run() error {
	if *buildTo != "" {
		return buildTwins(*buildTo)
	}
	levels := kernel.Levels()
	if *level >= len(levels) {
		return fmt.Errorf("-level is %d, but this processor and build have only %v", *level, levels)
	}
	if *level < 0 {
		*level = len(levels) - 1
	}
	kernel.Use(levels[*level])
	if name := os.Getenv(rowVariable); name != "" {
		return measureHere(name)
	}

	chosen, err := regexp.Compile(*pattern)
	if err != nil {
		return fmt.Errorf("-jobs: %w", err)
	}
	rows := matching(chosen)
	switch {
	case len(rows) == 0:
		return fmt.Errorf("no row matches %q", *pattern)
	case len(rows) > 1 && *profile != "":
		return errors.New("-cpuprofile needs -jobs to choose one row, as ^heat/50$ does")
	}
	if *cpp == "" {
		dir, err := os.MkdirTemp("", "loops")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		*cpp = filepath.Join(dir, "twins")
		if err := buildTwins(*cpp); err != nil {
			return err
		}
	}
	return report(rows)
}

func layout() strided.Layout {
	l := strided.Right
	if *left {
		l = strided.Left
	}
	if *pad > 0 {
		l = l.Padded(*pad)
	}
	return l
}
