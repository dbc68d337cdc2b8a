package lower

import (
	"math"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// A nest that takes its neighbours from a table, as a lattice's velocities, has a parameter for each offset.
// While they are small, kernels are made for their very values, which then follow the other guesses.
// That saves a register for each, and most of the conditions.
const (
	leastOffsets = 4 // fewer are no table, and may well change at each call
	maxOffset    = 4
	anyOffset    = math.MinInt8
)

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
	if len(n.offsets) < leastOffsets || n.regroups() {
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

func offsetGuess(bits uint64) guess {
	if x := int64(bits); -maxOffset <= x && x <= maxOffset {
		return guess(x)
	}
	return anyOffset
}

// General changes guesses to serve all values of the offsets in a table, with the same results, and returns them.
func (n *Nest) General(guesses []int8) []int8 {
	for i := range n.offsets {
		guesses[len(n.guessed)+1+i] = anyOffset
	}
	return guesses
}

// offset returns the value that a shape fixes for a parameter, if it does.
func (n *Nest) offset(s *Shape, param int) (value int64, ok bool) {
	i := slices.Index(n.offsets, param)
	if i < 0 {
		return 0, false
	}
	g := s.Guesses[len(n.guessed)+1+i]
	return int64(g), g != anyOffset
}
