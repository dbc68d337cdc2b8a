package front

import "slices"

// facts is what the passes so far have found out.
type facts struct {
	known   map[fact]bool
	carried map[string][]string // by the key of a loop, those of the older cells that it assigns
}

type fact struct {
	kind factKind
	key  string // of a cell, a loop or a term
	loop string // the key of a loop, for a fact about a cell in that
}

type factKind int

const (
	isCarried  factKind = iota // a loop assigns a cell that is older
	isNoFold                   // and does more with it than reduce into it
	isModified                 // a local copy of an outer array is assigned to
	isChanged                  // the nest writes to some part of this outer memory
	isReduced                  // an outer scalar is a reduction
	isTable                    // the entries of an outer array cannot be reductions
	isStored                   // a table or a view is written
	isUnrolled                 // a short loop is better unrolled
	isRolled                   // a short loop is too large to unroll
	isIdle                     // the nest has no effect
)

func newFacts() facts { return facts{known: map[fact]bool{}, carried: map[string][]string{}} }

// knows reports whether an earlier pass has found a fact.
func (f facts) knows(kind factKind, key string) bool { return f.known[fact{kind: kind, key: key}] }

// remember keeps what a pass has learnt. If that changes which loops are unrolled, the rest may no longer be true.
func (f facts) remember(learnt []fact) {
	shapes := func(x fact) bool { return x.kind == isUnrolled || x.kind == isRolled }
	reshaped := slices.ContainsFunc(learnt, shapes)
	for _, x := range learnt {
		if f.known[x] || reshaped && !shapes(x) {
			continue
		}
		f.known[x] = true
		if x.kind == isCarried {
			f.carried[x.loop] = append(f.carried[x.loop], x.key)
		}
	}
}

// learn notes a fact. If it is new, what this pass makes is thrown away.
func (t *translator) learn(kind factKind, key string) { t.learnIn("", kind, key) }

func (t *translator) learnIn(loop string, kind factKind, key string) {
	if x := (fact{kind, key, loop}); !t.known[x] {
		t.learnt = append(t.learnt, x)
	}
}
