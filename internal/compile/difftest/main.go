package difftest

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/strided/strided/internal/kernel"
)

// patience is how long a scene may take before its process is taken to hang.
const patience = 5 * time.Second

// Main is the program of a batch. It tries each case in a process of its own, so that a
// crash is reported like any other failure. The elements are those of all the views.
func Main(cases []Case, elements []Element) {
	only := flag.Int("case", -1, "try only the case with this number, in this process")
	first := flag.Uint64("first", 0, "the number of the first scene")
	scenes := flag.Uint64("scenes", 100, "how many scenes to try each case in")
	flag.Parse()
	if *only >= 0 {
		t := trial{Case: &cases[*only], elements: elements, log: os.Stderr}
		if err := t.run(*first, *first+*scenes); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		check(json.NewEncoder(os.Stdout).Encode(t.tally))
		return
	}

	var total tally
	failures := 0
	for i, c := range cases {
		counts, err := delegate(i, time.Minute+time.Duration(*scenes)*patience)
		if err != nil {
			failures++
			fmt.Printf("FAIL: case %d, from seed %d: %v\n%s\n", i, c.Seed, err, c.Source)
		}
		total.add(counts)
	}
	fmt.Printf("%d of %d functions failed at levels %v: %+v\n", failures, len(cases), kernel.Levels(), total)
	if 2*total.Compiled < total.Calls {
		fmt.Println("FAIL: most calls did not run as machine code")
		failures++
	}
	os.Exit(min(failures, 1))
}

// delegate runs this program for one case.
func delegate(number int, limit time.Duration) (counts tally, err error) {
	self, err := os.Executable()
	if err != nil {
		return counts, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	var log bytes.Buffer
	command := exec.CommandContext(ctx, self, append(slices.Clone(os.Args[1:]), fmt.Sprint("-case=", number))...)
	command.Stderr = &log
	out, err := command.Output()
	if err != nil {
		return counts, fmt.Errorf("%w\n%s", err, lastScene(log.String()))
	}
	return counts, json.Unmarshal(out, &counts)
}

// lastScene returns the beginning of what a log has on its last scene.
func lastScene(log string) string {
	const mostLines = 80
	lines := strings.SplitAfter(log[strings.LastIndex(log, "\n"+sceneMark)+1:], "\n")
	return strings.Join(lines[:min(len(lines), mostLines)], "")
}
