package lower

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
)

// Costs are in cycles, for a processor that does about three simple things in each.
const (
	simpleCost     = 0.35
	loopCost       = 4   // to enter and leave one
	latencyCost    = 3   // of an addition that waits for the one before
	scatterPenalty = 1.4 // for a body whose loads wait for the addresses of stores, which come late out of vectors
	branchCost     = 2   // on data, which is mispredicted now and then
)

// cost returns the cycles for a scalar, or for one register of lanes.
func cost(in *ir.Instr) float64 {
	switch in.Op {
	case ir.Const, ir.Param, ir.Var, ir.Get, ir.Set:
		return 0
	case ir.Div, ir.Rem, ir.Sqrt:
		if in.Type.IsInt() && in.Args[1].IsConst() {
			return 1.5
		}
		return 5
	case ir.Exp, ir.Log, ir.Sin, ir.Cos, ir.Tanh:
		return 15
	case ir.Pow:
		return 40
	case ir.Load, ir.Store, ir.AddTo, ir.Min, ir.Max, ir.MathMin, ir.MathMax, ir.Fold:
		return 2 * simpleCost
	case ir.Pick:
		return simpleCost * float64(2*len(in.Args))
	}
	return simpleCost
}

// accessCost returns the cycles for an access in some lanes, which lie step bytes apart and fill some registers.
func accessCost(access *ir.Instr, step float64, lanes int, registers float64, masked bool) float64 {
	size := float64(access.Accessed().Size())
	perLane := float64(lanes)
	if masked {
		perLane *= 2
	}
	switch {
	case step == 0 && access.Op != ir.Store || math.Abs(step) == size:
		return registers
	case access.Op == ir.Load && math.Abs(step) <= 4*size && !masked:
		return registers * math.Abs(step) / size
	case access.Op == ir.Load:
		return perLane
	}
	return perLane * (1.3 + 0.5*float64(number(access.Op == ir.AddTo)))
}

// ownCost returns the cycles of a body, without those of the loops in it.
func ownCost(body []*ir.Instr) (cycles float64) {
	for _, in := range body {
		cycles += cost(in)
		if in.Op == ir.If {
			cycles += ownCost(in.Body)
		}
	}
	return cycles
}

// latency returns the cycles until the result of a kernel's instruction can be used.
func latency(in *ir.Instr) int {
	switch {
	case in.Op == ir.Gather || in.Op == ir.Lookup:
		return 20
	case in.Op == ir.Div || in.Op == ir.Rem || in.Op == ir.Sqrt:
		return 14
	case in.Op == ir.Read || in.Op == ir.Convert:
		return 6
	case in.Op.Pure() && in.Type.IsFloat():
		return latencyCost
	}
	return 1
}
