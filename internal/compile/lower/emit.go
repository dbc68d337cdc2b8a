package lower

import (
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/maths"
)

// emitter writes the kernel of a draft that has been checked and split.
//
// A value that is the same in all lanes stays a scalar. A vector of integers may have a narrower
// type than the draft's, that holds the same numbers.
type emitter struct {
	ir.Builder
	nest  *Nest
	shape *Shape
	from  draft
	spans spans
	forms forms
	made  []*ir.Instr // by ID in the draft; nil for an integer that is built from its form when it is needed

	vector *vectorLoop // the one that is open, if any
	lanes  lanes
	masks  map[*ir.Instr]*ir.Instr // the mask under which each variable of the kernel was declared
	totals []*accumulator          // of the results
	tables map[cell]*ir.Instr      // operands that are held in a register

	// These are for stagger.
	long  []*ir.Instr
	loads table[leeway]
}

// lanes is the turns that the present instructions stand for.
type lanes struct {
	count int
	first *ir.Instr // the turn of lane 0
	// Effects happen in the lanes of mask. Those beyond tail are no turns at all. nil stands for all lanes.
	mask, tail *ir.Instr
	mayBeIdle  bool // the mask may be false in every lane
	streams    bool
	leftover   bool // they are among the last few turns of a row, which need neither prefetch nor pause
}

func (n *Nest) emit(s *Shape, from draft) *ir.Program {
	e := &emitter{
		nest: n, shape: s, from: from, spans: spansOf(from.Program), made: make([]*ir.Instr, from.Values),
		lanes: lanes{count: 1}, masks: map[*ir.Instr]*ir.Instr{}, tables: map[cell]*ir.Instr{},
	}
	e.Params = from.Params
	e.body(from.Body)
	e.flush(e.totals)
	for i, result := range from.Results {
		e.Emit(ir.Instr{Op: ir.Output, Attr: &ir.Attr{N: n.Frame.Results + i}}, e.Do(ir.Get, e.made[result.ID]))
	}
	k := e.Finish()
	stagger(k, e.long, e.loads, s.Target)
	return k
}

func (e *emitter) body(body []*ir.Instr) {
	for _, in := range body {
		switch in.Op {
		case ir.For:
			e.loop(in)
		case ir.Break:
			e.leaveLoop()
		case ir.If:
			e.branch(in)
		case ir.Var:
			e.declare(in)
		case ir.Get:
			e.made[in.ID] = e.Do(ir.Get, e.made[in.Args[0].ID])
		case ir.Set:
			variable := e.made[in.Args[0].ID]
			e.assign(variable, e.as(in.Args[1], variable.Type, variable.Lanes))
		case ir.Fold:
			e.fold(in)
		case ir.Load:
			e.made[in.ID] = e.load(in)
			e.loads.set(e.made[in.ID], e.leewayOf(in))
		case ir.Store:
			e.store(in)
		case ir.AddTo:
			e.addTo(in)
		case ir.Check:
			e.check(in)
		case ir.Require:
			e.trap(e.Do(ir.Not, e.value(in.Args[0])), in.N, nil)
		default:
			e.made[in.ID] = e.pure(in)
		}
	}
}

// value returns a value of the draft, as a scalar or in the present lanes.
func (e *emitter) value(in *ir.Instr) *ir.Instr {
	if made := e.made[in.ID]; made != nil {
		return made
	}
	return e.indexAs(in, in.Type)
}

// indexAs builds an integer from its form, in a type that holds it.
func (e *emitter) indexAs(in *ir.Instr, t ir.Type) *ir.Instr {
	first, slope, _ := e.translate(e.forms.of(in))
	x := e.Convert(t, first.build(&e.Builder))
	if slope == 0 {
		return x
	}
	return e.Do(ir.Add, e.Splat(x, e.lanes.count), e.ramp(t, slope))
}

// ramp returns 0, slope, 2·slope, ... in the present lanes.
func (e *emitter) ramp(t ir.Type, slope int64) *ir.Instr {
	lanes := e.Emit(ir.Instr{Op: ir.Iota, Type: t, Lanes: e.lanes.count})
	return e.Do(ir.Mul, lanes, e.IntLike(lanes, slope))
}

// translate takes a form of the draft apart: into its scalars in lane 0, its slope from lane to lane, and its vectors.
func (e *emitter) translate(f form) (scalars form, slope int64, vectors form) {
	scalars.constant = f.constant
	for _, t := range f.terms {
		switch made := e.made[t.atom.ID]; {
		case e.vector != nil && t.atom == e.vector.loop:
			scalars, slope = scalars.plus(atom(e.lanes.first), t.times), t.times
		case made.Lanes == 1:
			scalars = scalars.plus(atom(made), t.times)
		default:
			vectors = vectors.plus(form{terms: []term{{made, 1}}}, t.times)
		}
	}
	return scalars, slope, vectors
}

// as returns a value of the draft in some lanes, and in a type that holds it.
func (e *emitter) as(in *ir.Instr, t ir.Type, lanes int) *ir.Instr {
	x := e.made[in.ID]
	if x == nil {
		x = e.indexAs(in, t)
	} else if x.Type != t {
		x = e.Convert(t, x)
	}
	return e.Splat(x, lanes)
}

// lanesOf returns 1 if all of some values are scalars, and otherwise the present number of lanes.
func (e *emitter) lanesOf(values ...*ir.Instr) int {
	for _, in := range values {
		if made := e.made[in.ID]; made != nil && made.Lanes > 1 || made == nil && e.slopes(in) {
			return e.lanes.count
		}
	}
	return 1
}

// slopes reports whether the form of an integer holds the turn of the open vector loop.
func (e *emitter) slopes(in *ir.Instr) bool {
	for _, t := range e.forms.of(in).terms {
		if e.vector != nil && t.atom == e.vector.loop {
			return true
		}
	}
	return false
}

// deferred reports whether an instruction is arithmetic on indices, which addresses take as a form.
func (e *emitter) deferred(in *ir.Instr) bool {
	if !linear(in) || in.Type.Size() < 8 {
		return false
	}
	for _, t := range e.forms.of(in).terms {
		if made := e.made[t.atom.ID]; t.atom == in || made != nil && made.Lanes > 1 {
			return false
		}
	}
	return true
}

func (e *emitter) pure(in *ir.Instr) *ir.Instr {
	if e.deferred(in) {
		return nil
	}
	lanes := e.lanesOf(in.Args...)
	switch {
	case len(in.Args) == 0:
		return e.Copy(in)
	case in.Op == ir.Pick:
		return e.pick(in, lanes)
	case in.Op == ir.Convert && lanes > 1:
		return e.convert(in)
	}
	result := ir.Instr{Op: in.Op, Type: in.Type, Lanes: lanes}
	t := in.Args[len(in.Args)-1].Type
	if lanes > 1 {
		t = e.spans.workingType(in)
	}
	if (in.Op == ir.Div || in.Op == ir.Rem) && t.IsSigned() && in.Args[1].IsConst() && e.spans[in.Args[0].ID].join(e.spans[in.Args[1].ID]).least >= 0 {
		unsigned := t - ir.Int8 + ir.Uint8 // which divides in fewer steps
		return e.Convert(t, e.Do(in.Op, e.as(in.Args[0], unsigned, lanes), e.as(in.Args[1], unsigned, lanes)))
	}
	if in.Type.IsInt() && in.Op != ir.Convert && in.Op != ir.Bitcast {
		result.Type = t
	}
	var room fewArgs
	args := room[:0]
	for _, arg := range in.Args {
		if arg.Type == ir.Bool {
			args = append(args, e.as(arg, ir.Bool, lanes))
		} else {
			args = append(args, e.as(arg, t, lanes))
		}
	}
	return e.compute(result, args...)
}

// compute adds pure arithmetic of either dialect.
func (e *emitter) compute(in ir.Instr, args ...*ir.Instr) *ir.Instr {
	if in.Op == ir.MathMin || in.Op == ir.MathMax || in.Op.Approximate() {
		return maths.Expand(&e.Builder, in.Op, args...)
	}
	if in.Op == ir.Max && in.Type.IsFloat() && !e.shape.Target.CheapMax && !args[0].IsConst() && !args[1].IsConst() {
		// Go's min of floats takes half the steps of its max, and in a chain the signs cancel.
		return e.Do(ir.Neg, e.Do(ir.Min, e.Do(ir.Neg, args[0]), e.Do(ir.Neg, args[1])))
	}
	return e.Emit(in, args...)
}

// convert converts a vector, by way of the narrowest type that serves.
func (e *emitter) convert(in *ir.Instr) *ir.Instr {
	x, numbers := in.Args[0], e.spans[in.Args[0].ID]
	switch {
	case x.Type.IsInt() && in.Type.IsInt() && numbers.within(held(in.Type)) && numbers.within(held(x.Type)):
		if made := e.made[x.ID]; made != nil {
			return made
		}
		return e.indexAs(x, numbers.narrowest(in.Type, 4))
	case x.Type.IsInt() && in.Type.IsInt() && e.made[x.ID] == nil:
		return e.indexAs(x, in.Type)
	case x.Type.IsInt() && in.Type.IsFloat() && numbers.within(held(ir.Int32)):
		return e.Convert(in.Type, e.as(x, ir.Int32, e.lanes.count))
	}
	return e.Convert(in.Type, e.value(x))
}

func (e *emitter) pick(in *ir.Instr, lanes int) *ir.Instr {
	index, values := in.Args[0], in.Args[1:]
	position := e.value(index)
	if position.Lanes > 1 {
		position = e.Convert(span{0, int64(len(values))}.narrowest(ir.Int64, in.Type.Size()), position)
	}
	picked := e.as(values[0], in.Type, lanes)
	for i := 1; i < len(values); i++ {
		here := e.Splat(e.Do(ir.Eq, position, e.IntLike(position, int64(i))), lanes)
		picked = e.Do(ir.Select, here, e.as(values[i], in.Type, lanes), picked)
	}
	return picked
}
