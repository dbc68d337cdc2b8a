package engine

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/strided/strided/internal/kernel"
)

// reason is why no device ran a call.
type reason uint8

const (
	noReason reason = iota
	noTurns
	tooManyTurns
	varyingBounds
	failedBinding
	failedCheck
	missingOperand
	repeats
	overlaps
	overwritesScalar
	overwritesBound
	carried
	carriedByAlias
	unproved
	longTurns
	noMachineCode
	refused
)

// reasons stand for the names of the operands that are to blame by $a and $b.
var reasons = [...]string{
	noTurns:          "a loop has no turns",
	tooManyTurns:     "its loops have too many turns",
	varyingBounds:    "its bounds are not known before it runs",
	failedBinding:    "computing its bounds and scalars panicked",
	failedCheck:      "an index, a divisor or a shift count is bad",
	missingOperand:   "an array or a view of rank 0 is missing",
	repeats:          "it writes $a, whose own elements overlap",
	overlaps:         "it writes $a, which overlaps $b",
	overwritesScalar: "it writes $a, which overlaps a variable or a table that it reads",
	overwritesBound:  "it writes $a, which is also $b, and the bounds of a loop come from there",
	carried:          "with these arguments a turn may depend on an earlier one",
	carriedByAlias:   "it writes $a, which is also $b, so that a turn may depend on an earlier one",
	unproved:         "it is short, and its turns would have to be proved independent anew for each call",
	longTurns:        "its turns are long, and may depend on each other",
	noMachineCode:    "there is no machine code for this processor and build",
	refused:          "it could not have machine code",
}

// outcome is what a call notes for its Report.
type outcome struct {
	why      reason
	operands [2]int // to blame
	err      error
	variant  *variant
	planned  bool
	compiled bool
}

// Report is how one call ran.
type Report struct {
	Where  string
	Way    Way
	Reason string // why it was not Compiled
	// Compilation is set if the call had to compile a kernel.
	Compilation    bool
	Threads, Parts int

	// These are for a Compiled call.
	Level    kernel.Level
	Order    []string // the indices of the box, from the outermost in
	Streamed bool     // stores passed the cache by
	Private  bool     // parts added to copies of their own
}

func (c *Call) report(way Way) *Report {
	o, p := &c.outcome, c.program
	r := &Report{Where: p.where, Way: way, Reason: reasons[o.why], Compilation: o.compiled, Threads: 1, Parts: 1}
	if strings.Contains(r.Reason, "$") {
		r.Reason = strings.NewReplacer("$a", p.Operands[o.operands[0]].Name, "$b", p.Operands[o.operands[1]].Name).Replace(r.Reason)
	}
	if o.err != nil {
		r.Reason += ": " + o.err.Error()
	}
	if o.planned && way != Plain {
		r.Threads, r.Parts, r.Private = c.plan.Workers, c.plan.Parts, c.plan.Private
	}
	if way == Compiled {
		r.Level, r.Streamed = o.variant.level, o.variant.skew != nil
		for at := c.verdict.axes - 1; at >= 0; at-- {
			r.Order = append(r.Order, cmp.Or(p.bounds.loops[o.variant.order[at]].Name, "_"))
		}
	}
	return r
}

// String returns the line that STRIDED_EXPLAIN prints.
func (r *Report) String() string {
	threads := "1 thread"
	if r.Threads > 1 {
		threads = fmt.Sprint(r.Threads, " threads")
	}
	switch r.Way {
	case Plain:
		return fmt.Sprintf("strided: %s ran as the plain loop, because %s", r.Where, r.Reason)
	case Stepwise:
		return fmt.Sprintf("strided: %s ran as Go around its inner loops, because %s", r.Where, r.Reason)
	case Threaded:
		return fmt.Sprintf("strided: %s ran as the plain loop on %s, because %s", r.Where, threads, r.Reason)
	}
	line := fmt.Sprintf("strided: %s ran compiled for %s, in the order %s, on %s", r.Where, r.Level, strings.Join(r.Order, ", "), threads)
	if r.Streamed {
		line += ", storing past the cache"
	}
	if r.Private {
		line += fmt.Sprintf(", adding in %d parts", r.Parts)
	}
	return line
}

var observer atomic.Pointer[func(*Report)]

// Observe has every call that returns from [Call.Run] report to f, on its own goroutine, until restore is called.
// It is for tests: such calls allocate.
func Observe(f func(*Report)) (restore func()) {
	previous := observer.Swap(&f)
	return func() { observer.Store(previous) }
}

// explanations is where nests say how they run, or nil.
var explanations = explanationsFor(os.Getenv("STRIDED_EXPLAIN"))

func explanationsFor(setting string) io.Writer {
	if setting == "" || setting == "0" {
		return nil
	}
	return os.Stderr
}

// tell reports a call to those who have asked.
func (c *Call) tell(way Way) {
	if f := observer.Load(); f != nil {
		(*f)(c.report(way))
	}
	if explanations != nil && c.program.isNews(way, c.outcome.why) {
		fmt.Fprintln(explanations, c.report(way))
	}
}

// isNews reports whether a call is the first to run compiled, the first to run stepwise, or the first to run plain.
// One without turns counts only as the very first, so that it cannot hide a better reason.
func (p *program) isNews(way Way, why reason) bool {
	const compiled, stepwise, plain, empty = 1, 2, 4, 8
	said := p.explained.Load()
	var line uint32 = plain
	switch {
	case way == Compiled:
		line = compiled
	case way == Stepwise:
		line = stepwise
	case why == noTurns && said != 0:
		return false
	case why == noTurns:
		line = empty
	}
	return said&line == 0 && p.explained.Or(line)&line == 0
}
