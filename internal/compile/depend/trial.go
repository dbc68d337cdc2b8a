package depend

import (
	"math/rand/v2"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/mem"
)

// The parameters of a trial come from these, as often from one as from the other.
var (
	smallValues = []int64{0, 0, 1, 1, 2, 3, 4, -1}
	largeValues = []int64{12, 13, 24, 25, 48, 1000}
)

const (
	trials = 600
	// Loop 0 is trivially short with fewer than shortLoop turns, and an inner loop with fewer than shortInnerLoop.
	// A trial takes that many turns at each end of a loop.
	shortLoop      = 8
	shortInnerLoop = 3
	// maxPoints bounds the time that deep nests take, in turns of all loops.
	maxPoints = 2_000_000
)

// alwaysMeet reports whether two accesses were seen to meet in every fair trial, and there was one.
func (n *nest) alwaysMeet(a, b *access) (met bool) {
	random := rand.New(rand.NewPCG(1, 2))
	t := trial{nest: n, params: make([]int64, len(n.Params)), values: make([]sample, n.Values)}
	for range trials {
		for i := range t.params {
			pool := [][]int64{smallValues, largeValues}[random.IntN(2)]
			t.params[i] = pool[random.IntN(len(pool))]
		}
		meet, fair := t.run(a, b)
		if fair && !meet || t.points > maxPoints {
			return false
		}
		met = met || meet
	}
	return met
}

// trial follows two accesses through a few turns, for some values of the parameters.
type trial struct {
	*nest
	params []int64
	values []sample // by ID
	points int      // turns begun, in all runs

	broken  bool // the nest would panic, or the trial cannot tell
	longest map[*ir.Instr]int64
}

// sample is a value, which is good until the next turn of any loop begins.
type sample struct {
	bits  uint64
	point int
}

type cell [mem.MaxRank]int64

// run reports whether the accesses meet, and if not whether that means something.
func (t *trial) run(a, b *access) (meet, fair bool) {
	t.broken = false
	t.longest = map[*ir.Instr]int64{}
	t.points++
	outer := t.loops[0].Instr
	touched := [2]map[cell]bool{{}, {}}
	for _, index := range t.turns(outer, shortLoop) {
		var now [2][]cell
		for side, x := range []*access{a, b} {
			t.begin(outer, index)
			now[side] = t.cells(x.Instr, pathTo(x), nil)
			meet = meet || slices.ContainsFunc(now[side], func(c cell) bool { return touched[1-side][c] })
		}
		if meet || t.broken {
			return meet, false
		}
		for side, cells := range now {
			for _, c := range cells {
				touched[side][c] = true
			}
		}
	}
	for l, turns := range t.longest {
		idle := len(touched[0]) == 0 || len(touched[1]) == 0
		if l == outer && turns < shortLoop || idle && turns < shortInnerLoop {
			return false, false
		}
	}
	return false, true
}

// pathTo returns the Ifs and Fors between loop 0 and an access, from the outermost.
func pathTo(a *access) (path []*ir.Instr) {
	for s := a.scope; s != nil; s = s.outer {
		path = append(path, s.Instr)
	}
	slices.Reverse(path)
	return path[1+slices.IndexFunc(path, func(in *ir.Instr) bool { return in.Op == ir.For }):]
}

// cells appends those that an access reaches by way of path.
func (t *trial) cells(in *ir.Instr, path []*ir.Instr, cells []cell) []cell {
	switch {
	case t.points > maxPoints:
		t.broken = true
	case len(path) == 0:
		var c cell
		for axis, index := range in.Indices() {
			c[axis] = int64(t.eval(index))
			t.broken = t.broken || c[axis] < 0
		}
		cells = append(cells, c)
	case path[0].Op == ir.For && t.traits[path[0].ID].from&fromData == 0:
		for _, index := range t.turns(path[0], shortInnerLoop) {
			t.begin(path[0], index)
			cells = t.cells(in, path[1:], cells)
		}
	case path[0].Op == ir.For || t.mayBe(path[0].Args[0], true):
		cells = t.cells(in, path[1:], cells)
	}
	return cells
}

// turns returns up to n indices from each end of a loop.
func (t *trial) turns(l *ir.Instr, n int64) (indices []int64) {
	lo, hi := int64(t.eval(l.Args[0])), int64(t.eval(l.Args[1]))
	t.longest[l] = max(t.longest[l], hi-lo)
	for index := lo; index < hi; index++ {
		if index-lo == n {
			index = max(index, hi-n)
		}
		indices = append(indices, index)
	}
	return indices
}

func (t *trial) begin(l *ir.Instr, index int64) {
	t.points++
	t.values[l.ID].bits = uint64(index)
}

// mayBe reports whether some data could give a Bool the value want.
func (t *trial) mayBe(in *ir.Instr, want bool) bool {
	switch {
	case t.traits[in.ID].from&fromData == 0:
		return t.eval(in) != 0 == want
	case in.Op == ir.Not:
		return t.mayBe(in.Args[0], !want)
	case in.Op == ir.And && want, in.Op == ir.Or && !want:
		return t.mayBe(in.Args[0], want) && t.mayBe(in.Args[1], want)
	case in.Op == ir.And, in.Op == ir.Or:
		return t.mayBe(in.Args[0], want) || t.mayBe(in.Args[1], want)
	}
	return true
}

func (t *trial) eval(in *ir.Instr) uint64 {
	s := &t.values[in.ID]
	if in.Op != ir.For && s.point != t.points {
		*s = sample{t.compute(in), t.points}
	}
	return s.bits
}

func (t *trial) compute(in *ir.Instr) uint64 {
	switch {
	case in.Op == ir.Const:
		return in.Bits
	case in.Op == ir.Param && in.Type.IsFloat():
		return in.Type.FloatBits(float64(t.params[in.N]))
	case in.Op == ir.Param:
		return in.Type.Wrap(uint64(t.params[in.N]))
	case in.Op == ir.Pick:
		return t.eval(in.Args[1+t.eval(in.Args[0])%uint64(len(in.Args)-1)])
	case !in.Op.Arithmetic():
		t.broken = true
		return 0
	}
	var args [3]uint64
	for i, arg := range in.Args {
		args[i] = t.eval(arg)
	}
	if (in.Op == ir.Div || in.Op == ir.Rem) && in.Type.IsInt() && args[1] == 0 {
		t.broken = true
	}
	return ir.Eval(in.Op, in.Type, in.Args[len(in.Args)-1].Type, args[0], args[1], args[2])
}
