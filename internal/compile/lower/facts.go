package lower

import (
	"math"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// The guesses of a call are followed by facts about its parameters, on which a kernel relies.
const (
	// modestFact is 1 if the indices of the box are from 0 to maxModest. Then they have no sign, and fit 32 bits.
	modestFact = iota
	// bitsFact is one of partnerBits, to which the magnitudes of all partners keep, or 0. A partner is a parameter
	// that is computed with narrow data, as a threshold is with pixels. A small one lets lanes stay narrow.
	bitsFact
	// offsetFacts starts the values of the offsets, or anyOffset. A nest that takes its neighbours from a table, as a
	// lattice's velocities, has a parameter for each. To know them saves a register apiece, and most of the conditions.
	offsetFacts
)

const (
	maxModest    = 1<<30 - 1
	leastOffsets = 4 // fewer are no table, and may well change at each call
	maxOffset    = 4
	anyOffset    = math.MinInt8
)

var partnerBits = [...]int{7, 12, 22}

// facts returns those among some guesses.
func (n *Nest) facts(guesses []int8) []int8 { return guesses[len(n.guessed):] }

// appendFacts needs the spans that guessing has left.
func (g *Guesser) appendFacts(n *Nest, params []uint64) {
	box, partners := only(0), only(0)
	for _, loop := range n.loops[:n.axes[0]] {
		box = box.join(g.spans[loop.Args[0].ID]).join(g.spans[loop.Args[1].ID])
	}
	for _, param := range n.partners {
		partners = partners.join(only(int64(params[param])))
	}
	bits := 0
	if i := slices.IndexFunc(partnerBits[:], partners.under); i >= 0 {
		bits = partnerBits[i]
	}
	g.guesses = append(g.guesses, int8(number(box.within(span{0, maxModest}))), int8(bits))
	for _, param := range n.offsets {
		x := int64(params[param])
		if x < -maxOffset || x > maxOffset {
			x = anyOffset
		}
		g.guesses = append(g.guesses, int8(x))
	}
}

// General changes guesses to serve all values of the offsets in a table, with the same results, and returns them.
func (n *Nest) General(guesses []int8) []int8 {
	for i := range n.offsets {
		n.facts(guesses)[offsetFacts+i] = anyOffset
	}
	return guesses
}

// Roughen changes guesses to tell only short loops from long ones, unless results depend on
// the kernel, and reports whether it did. If so, AnyPitch may replace any pitch.
func (n *Nest) Roughen(guesses []int8) bool {
	const short, long = 4, 16
	if n.regrouping {
		return false
	}
	for i, in := range n.guessed {
		switch {
		case in.Op != ir.For:
		case guesses[i] < long:
			guesses[i] = short
		default:
			guesses[i] = long
		}
	}
	return true
}

// paramSpan returns what a shape says of an integer parameter.
func (n *Nest) paramSpan(s *Shape, param *ir.Instr) span {
	facts := n.facts(s.Guesses)
	if i := slices.Index(n.offsets, param.N); i >= 0 && facts[offsetFacts+i] != anyOffset {
		return only(int64(facts[offsetFacts+i]))
	}
	if bits := facts[bitsFact]; bits > 0 && slices.Contains(n.partners, param.N) {
		return span{1 - 1<<bits, 1<<bits - 1}
	}
	return anyOf(param.Type)
}

// spansIn returns the spans of the nest's values in the calls that have some shape.
func (n *Nest) spansIn(shape *Shape) spans {
	if len(n.partners) == 0 {
		return n.spans
	}
	s := make(spans, n.program.Values)
	for in := range ir.All(n.program.Body) {
		if in.Op == ir.Param {
			s[in.ID] = n.paramSpan(shape, in)
		} else {
			s.deduce(in)
		}
	}
	return s
}

// findPartners lists the signed parameters of 4 or 8 bytes that meet data of at most 16 bits, and makes them steer.
func (n *Nest) findPartners() {
	meets := make([]bool, n.program.Values)
	for in := range ir.All(n.loops[0].Body) {
		narrow := func(arg *ir.Instr) bool { return arg.Type.IsInt() && !arg.IsConst() && n.spans[arg.ID].under(17) }
		if in.Op.Arithmetic() && !n.onIndex[in.ID] && slices.ContainsFunc(in.Args, narrow) {
			for _, arg := range in.Args {
				meets[arg.ID] = true
			}
		}
	}
	for _, in := range slices.Backward(n.program.Body) {
		if !meets[in.ID] || !in.Op.Pure() {
			continue
		}
		for _, arg := range in.Args {
			meets[arg.ID] = true
		}
		if in.Op == ir.Param && in.Type.IsSigned() && in.Type.Size() >= 4 {
			n.partners = append(n.partners, in.N)
		}
	}
	n.Steering = append(n.Steering, n.partners...)
}

// findOffsets lists the parameters that steer a nest, but bound none of its loops.
func (n *Nest) findOffsets() {
	bounding := make([]bool, n.program.Values)
	for _, loop := range n.loops {
		bounding[loop.Args[0].ID], bounding[loop.Args[1].ID] = true, true
	}
	for _, in := range slices.Backward(n.steps) {
		for _, arg := range in.Args {
			bounding[arg.ID] = bounding[arg.ID] || bounding[in.ID]
		}
		if in.Op == ir.Param && in.Type.IsSigned() && !bounding[in.ID] {
			n.offsets = append(n.offsets, in.N)
		}
	}
	if len(n.offsets) < leastOffsets || n.regrouping {
		n.offsets = nil
	}
}

// regroups reports whether the bits of a result may depend on the kernel, which General must not change.
func (n *Nest) regroups() bool {
	for in := range ir.All(n.program.Body) {
		sums := in.Op == ir.AddTo || in.Op == ir.Fold && in.With == ir.Add && !keepsOrder(n.program, in)
		if sums && in.Args[0].Type.IsFloat() {
			return true
		}
	}
	return false
}

func (n *Nest) approximates() bool {
	for in := range ir.All(n.program.Body) {
		if in.Op.Approximate() {
			return true
		}
	}
	return false
}
