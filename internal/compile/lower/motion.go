package lower

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
)

// motion is how a value changes from one turn of a loop to the next. It guides choices, and proves nothing.
type motion struct {
	slope   float64
	erratic bool
}

var erratic = motion{erratic: true}

func (m motion) still() bool { return m == motion{} }

// motions has the motion of each value under one loop.
type motions struct {
	nest    *Nest
	guesses *table[note] // nil if every guess may be taken to hold
	loop    *ir.Instr
	of      []motion
	// phases is the number of turns after which the remainders that steer the loop come round.
	phases int
}

const maxPhases = 4

// motionsUnder follows a body through the turns of a loop.
func (n *Nest) motionsUnder(loop *ir.Instr, body []*ir.Instr, guesses *table[note]) *motions {
	m := &motions{nest: n, guesses: guesses, loop: loop, of: make([]motion, n.program.Values), phases: 1}
	m.of[loop.ID].slope = 1
	for in := range ir.All(body) {
		if in != loop {
			m.of[in.ID] = m.find(in)
		}
	}
	return m
}

func (m *motions) find(in *ir.Instr) motion {
	still, even := true, true
	for _, arg := range in.Args {
		still, even = still && m.of[arg.ID].still(), even && !m.of[arg.ID].erratic
	}
	switch {
	case in.Op == ir.Var:
		return erratic
	case still:
		return motion{}
	case in.Op == ir.For:
		return m.of[in.Args[0].ID]
	case !even || !in.Op.Pure() || in.Type.IsFloat():
		return erratic
	case in.Op == ir.Select:
		return steeper(m.of[in.Args[1].ID], m.of[in.Args[2].ID])
	}
	return m.integer(in)
}

// integer returns the motion of arithmetic on integers that move evenly.
func (m *motions) integer(in *ir.Instr) motion {
	x, y := m.of[in.Args[0].ID], m.of[in.Args[len(in.Args)-1].ID]
	last := in.Args[len(in.Args)-1]
	guessed := m.guesses == nil || m.guesses.get(in).guess != noGuess
	switch op := in.Op; {
	case op == ir.Convert:
		return x
	case op == ir.Neg:
		return motion{slope: -x.slope}
	case op == ir.Add:
		return motion{slope: x.slope + y.slope}
	case op == ir.Sub:
		return motion{slope: x.slope - y.slope}
	case op == ir.Mul && last.IsConst():
		return motion{slope: x.slope * float64(last.Int())}
	case op == ir.Shl && last.IsConst():
		return motion{slope: math.Ldexp(x.slope, int(min(last.Bits, 64)))}
	case m.comesRound(in, x.slope):
		if op == ir.Rem || op == ir.And {
			return motion{}
		}
		return motion{slope: x.slope / float64(constantDivisor(op, last))}
	case !guessed || !decidable(in):
		return erratic
	case op.Compares() || op == ir.Div:
		return motion{}
	}
	return steeper(x, y)
}

// comesRound reports whether in divides by a constant what moves by a multiple of that in a few turns, and counts those.
func (m *motions) comesRound(in *ir.Instr, slope float64) bool {
	divisor := constantDivisor(in.Op, in.Args[len(in.Args)-1])
	if divisor == 0 || !m.nest.steers[in.ID] {
		return false
	}
	for phases := m.phases; phases <= maxPhases; phases += m.phases {
		if math.Mod(slope*float64(phases), float64(divisor)) == 0 {
			m.phases = phases
			return true
		}
	}
	return false
}

func steeper(x, y motion) motion {
	if math.Abs(y.slope) > math.Abs(x.slope) {
		return y
	}
	return x
}

// step returns the bytes by which an access moves from lane to lane. That is infinite if it is far or erratic.
func (m *motions) step(access *ir.Instr, s *Shape) float64 {
	step := 0.0
	for axis, index := range access.Indices() {
		moves, pitch := m.of[index.ID], s.Pitch[access.N][axis]
		if moves.erratic || !moves.still() && (pitch < -NearPitch || pitch > NearPitch) {
			return math.Inf(1)
		}
		step += moves.slope * float64(pitch*m.phases)
	}
	return step
}

// findSlopes fills in the slopes of the uses, from the first access that moves.
func (n *Nest) findSlopes() {
	for l, loop := range n.loops[:n.axes[0]] {
		m := n.motionsUnder(loop, loop.Body, nil)
		for in := range ir.All(loop.Body) {
			if !in.Op.Accesses() {
				continue
			}
			for axis, index := range in.Indices() {
				if slope, known := m.of[index.ID].slope, &n.Uses[in.N].Slope[axis][l]; *known == 0 {
					*known = int(math.Copysign(min(math.Ceil(math.Abs(slope)), maxSlope), slope))
				}
			}
		}
	}
}
