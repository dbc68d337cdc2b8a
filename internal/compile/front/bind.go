package front

import (
	"go/types"
	"slices"
	"strconv"

	"github.com/strided/strided/internal/compile/ir"
)

// arguments is what a nest takes from outside.
type arguments struct {
	operands    []*operand
	params      map[*term]*ir.Instr
	results     []result
	sources     map[*term]*outer // the memory that a scalar is read from
	demanded    []*term          // the terms that the plain loop may evaluate, in order
	guards      map[*term]guard  // for each of them, what is known to hold wherever it does
	assumptions []assumption

	pointers         []*types.Var // those of the function that lead to a little memory
	comparesPointers bool

	invariants  map[*ir.Instr]bool
	computables map[*ir.Instr]bool
	termsOf     map[*ir.Instr]*term
	namesMade   int
}

func newArguments() arguments {
	return arguments{
		params: map[*term]*ir.Instr{}, sources: map[*term]*outer{}, guards: map[*term]guard{},
		invariants: map[*ir.Instr]bool{}, computables: map[*ir.Instr]bool{}, termsOf: map[*ir.Instr]*term{},
	}
}

// guard is invariant conditions that all hold, such as options != nil.
type guard []*term

// common returns the conditions that are in both.
func (g guard) common(other guard) guard {
	return slices.DeleteFunc(slices.Clone(g), func(x *term) bool { return !slices.Contains(other, x) })
}

// assumption is a reason to run the plain loop.
type assumption struct {
	broken guard
	reason string
}

// demand records that the plain loop evaluates a term here.
func (t *translator) demand(x *term) {
	if !x.mayPanic() {
		return
	}
	g := t.guard()
	if earlier, known := t.guards[x]; known {
		g = earlier.common(g)
	} else {
		t.demanded = append(t.demanded, x)
	}
	t.guards[x] = g
}

// param returns the value of a scalar term.
func (t *translator) param(x *term) *ir.Instr {
	t.demand(x)
	if t.params[x] == nil {
		t.params[x] = t.b.NewParam(x.name, scalarType(x.basic))
		t.termsOf[t.params[x]] = x
	}
	return t.params[x]
}

// assume makes a call run the plain loop unless an invariant condition holds.
func (t *translator) assume(condition *ir.Instr, reason string) {
	if condition.Is(1) {
		return
	}
	broken := append(t.guard(), t.termOf(t.b.Do(ir.Not, condition)))
	if !slices.ContainsFunc(t.assumptions, func(a assumption) bool { return slices.Equal(a.broken, broken) }) {
		t.assumptions = append(t.assumptions, assumption{broken, reason})
	}
}

// bind returns the statements that bind the operands and the given parameters.
func (t *translator) bind(params []*term) []string {
	s := t.newScript()
	for _, a := range t.assumptions {
		s.add(a.broken, t.intern(term{format: "$panic(" + strconv.Quote(a.reason) + ")"}), nil)
	}
	for _, o := range t.operands {
		t.bindOperand(s, o)
	}
	for _, param := range params {
		s.add(nil, t.loopCall("Scalar", param), nil)
	}
	for _, x := range slices.Backward(t.demanded) {
		if x.risky && !s.evaluates(x) {
			s.add(t.guards[x], t.probe(x), nil)
		}
	}
	t.bindWatches(s)
	return s.write()
}

func (t *translator) loopCall(function string, arg *term) *term {
	return t.intern(term{format: "${" + LoopPath + "}." + function + "(" + t.names.Call + ", %s)"}, arg)
}

// probe returns a statement that panics if a term does, whose value nothing needs.
func (t *translator) probe(x *term) *term {
	switch {
	case x.basic != nil:
		return t.intern(term{format: "_ = %s"}, x)
	case x.format == "%s":
		return t.intern(term{format: "_ = &*%s"}, x)
	}
	return t.intern(term{format: "_ = &%s"}, x)
}

// bindOperand binds a stand-in where the operand's guard says that the loop does not reach it.
func (t *translator) bindOperand(s *script, o *operand) {
	g := t.guards[o.code]
	if o.Len > 0 {
		t.bindArray(s, o, g)
		return
	}
	function := "View"
	if o.Table {
		function = "Table"
	}
	s.add(g, t.loopCall(function, o.code), t.loopCall(function+"[$byte]", t.intern(term{format: "nil"})))
	if o.watched {
		s.add(g, t.loopCall("Watch"+function, o.code), nil)
	}
}

func (t *translator) bindArray(s *script, o *operand, g guard) {
	size := Sizes.Sizeof(o.source.of)
	mayBeOnStack := o.source.variable == nil || o.source.isLocal()
	if mayBeOnStack && size <= maxCopiedBytes && !t.knows(isStored, o.source.code.key) {
		zeros := t.intern(term{format: "&[" + strconv.FormatInt(size, 10) + "]$byte{}"})
		s.add(g, t.loopCall("SmallArray", o.code), t.loopCall("SmallArray", zeros))
		return
	}
	s.add(nil, t.loopCall("Array", o.code), nil)
	if o.watched {
		s.add(nil, t.loopCall("Watch", o.code), nil)
	}
}

// bindWatches watches the memory of all the scalars that the script reads.
func (t *translator) bindWatches(s *script) {
	var watches []*term
	guards := map[*term]guard{}
	for _, x := range s.terms {
		watch := t.watch(t.sources[x])
		if watch == nil {
			continue
		}
		if earlier, known := guards[watch]; known {
			guards[watch] = earlier.common(t.guards[x])
			continue
		}
		watches = append(watches, watch)
		guards[watch] = t.guards[x]
	}
	for _, watch := range watches {
		s.add(guards[watch], watch, nil)
	}
}

// watch returns the statement that watches a scalar along with its neighbours, or nil if no operand can overlap it.
func (t *translator) watch(o *outer) *term {
	if o == nil || o.isLocal() && !t.survey.addressed[o.variable] {
		return nil
	}
	for o.parent != nil && !t.knows(isChanged, o.parent.code.key) {
		if is[*types.Struct](o.parent.of) && scalarsIn(o.parent.of) > maxScalars {
			break // it may hold the memory of a view
		}
		o = o.parent
	}
	if o.entries {
		return t.loopCall("WatchTable", o.code)
	}
	return t.loopCall("Watch", o.address(t))
}
