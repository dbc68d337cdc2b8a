package lower

import (
	"math"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// staggerer hides the latency of a long chain, such as sums that lead to a division and on to much more. A processor
// looks too few instructions ahead to overlap two such turns. So each turn is cut where few values pass from its head
// to its tail, and the head of the next turn runs before the tail of this one. No operation changes.
type staggerer struct {
	kernel *ir.Program
	target Target
	loops  []*ir.Instr // whose turns are independent, and many
	loads  table[leeway]
	of     []stage // by ID
}

// leeway is how far a Read or a Gather may move.
type leeway uint8

const (
	pinned   leeway = iota
	sooner          // it may pass the writes of other turns
	anywhere        // nothing writes its memory
)

// stage is what is known of an instruction in the loop that is being cut.
type stage struct {
	inside  bool
	movable bool // it may run a turn early
	cheap   bool // it is better made again than carried over
	// height is the cycles from its start to the end of the turn. What is movable and above the cut is the head.
	height int
	// lowest is the least height of its users, or 0 if one of them cannot move.
	lowest int

	inTail bool
	ahead  *ir.Instr // its last copy in a head
}

// stagger rewrites those of some loops in a kernel that gain by it.
func stagger(kernel *ir.Program, loops []*ir.Instr, loads table[leeway], target Target) {
	if len(loops) == 0 {
		return
	}
	s := staggerer{kernel: kernel, target: target, loops: loops, loads: loads, of: make([]stage, kernel.Values)}
	kernel.Body = s.search(kernel.Body)
	if kernel.Values > len(s.of) {
		kernel.Prune()
	}
}

func (s *staggerer) search(body []*ir.Instr) []*ir.Instr {
	for i, in := range slices.Backward(body) {
		switch {
		case slices.Contains(s.loops, in):
			s.findMovable(in)
			if cut := s.chooseCut(in, s.measure(in)); cut > 0 {
				body = slices.Concat(body[:i], s.rewrite(in, cut), body[i+1:])
			}
		case in.Body != nil:
			in.Body = s.search(in.Body)
		}
	}
	return body
}

func (s *staggerer) findMovable(loop *ir.Instr) {
	for in := range ir.All(loop.Body) {
		s.of[in.ID] = stage{inside: true, lowest: math.MaxInt}
	}
	quiet := true // nothing has been checked or written yet
	for _, in := range loop.Body {
		at, leeway := &s.of[in.ID], s.loads.get(in)
		quiet = quiet && (in.Op.Pure() || in.Op == ir.Read || in.Op == ir.Gather || in.Op == ir.Get || in.Op == ir.Prefetch)
		at.movable = in.Op.Pure() || quiet && leeway != pinned
		at.cheap = in.IsWholeRead() && leeway == anywhere || in.Op.Pure() && in.Lanes == 1 && latency(in) == 1
		for _, arg := range in.Args {
			if from := &s.of[arg.ID]; from.inside {
				at.movable, at.cheap = at.movable && from.movable, at.cheap && from.cheap
			}
		}
	}
}

// measure finds the heights, and returns the greatest among the vectors.
func (s *staggerer) measure(loop *ir.Instr) (chain int) {
	for in := range ir.Backward(loop.Body) {
		at := &s.of[in.ID]
		at.height += latency(in)
		if in.Lanes > 1 {
			chain = max(chain, at.height)
		}
		for _, arg := range in.Args {
			if from := &s.of[arg.ID]; from.inside {
				from.height = max(from.height, at.height)
				from.lowest = min(from.lowest, at.height*number(at.movable))
			}
		}
	}
	return chain
}

// toll is what a cut costs.
type toll struct {
	registers int // that are carried
	rereads   int // of vectors, which miss the cache if too many rows lie a power of two apart
}

// chooseCut returns the height, in the middle third of a chain, at which the fewest registers are carried.
// It returns 0 if the processor can overlap the turns by itself, or if every cut costs too much.
func (s *staggerer) chooseCut(loop *ir.Instr, chain int) (best int) {
	const mostRereads = 12
	if chain <= s.target.Overlap {
		return 0
	}
	fewest := 3*s.target.Registers/8 + 1
	for cut, toll := range s.tolls(loop, chain)[:2*chain/3] {
		nearerMiddle := toll.registers == fewest && best > 0 && cut <= chain/2
		if cut >= chain/3 && toll.registers > 0 && toll.rereads <= mostRereads && (toll.registers < fewest || nearerMiddle) {
			best, fewest = cut, toll.registers
		}
	}
	return best
}

// tolls returns that of a cut at each height below chain.
func (s *staggerer) tolls(loop *ir.Instr, chain int) []toll {
	tolls := make([]toll, chain+1) // at first the changes from one height to the next
	for _, in := range loop.Body {
		at := &s.of[in.ID]
		from, to := &tolls[min(at.lowest, chain)], &tolls[min(at.height, chain)]
		switch {
		case at.movable && !at.cheap:
			registers := max(1, in.Lanes*max(in.Type.Size(), 4)/s.target.VectorBytes)
			from.registers += registers
			to.registers -= registers
		case at.movable && in.Lanes > 1:
			from.rereads++
			to.rereads--
		}
	}
	for cut := 1; cut < chain; cut++ {
		tolls[cut].registers += tolls[cut-1].registers
		tolls[cut].rereads += tolls[cut-1].rereads
	}
	return tolls[:chain]
}

func (s *staggerer) inHead(in *ir.Instr, cut int) bool {
	return s.of[in.ID].movable && s.of[in.ID].height > cut
}

// rewrite returns what takes the place of a loop. The last turn runs its own head again, to no effect.
func (s *staggerer) rewrite(loop *ir.Instr, cut int) (whole []*ir.Instr) {
	carried := slices.DeleteFunc(slices.Clone(loop.Body), func(in *ir.Instr) bool {
		return !s.inHead(in, cut) || s.of[in.ID].cheap || s.of[in.ID].lowest > cut
	})
	lo, hi := loop.Args[0], loop.Args[1]

	var before, variables []*ir.Instr
	s.copyHead(&before, loop, lo, cut)
	for _, in := range carried {
		variables = append(variables, s.add(&before, ir.Instr{Op: ir.Var, Type: in.Type, Lanes: in.Lanes}, s.of[in.ID].ahead))
	}
	step := s.add(&before, ir.Instr{Op: ir.Const, Type: ir.Int64, Attr: &ir.Attr{Bits: uint64(loop.Step)}})

	var turn []*ir.Instr
	next := s.add(&turn, ir.Instr{Op: ir.Add, Type: ir.Int64}, loop, step)
	more := s.add(&turn, ir.Instr{Op: ir.Lt, Type: ir.Bool}, next, hi)
	s.copyHead(&turn, loop, s.add(&turn, ir.Instr{Op: ir.Select, Type: ir.Int64}, more, next, loop), cut)
	for i, in := range carried {
		in.Op, in.Args, in.Attr = ir.Get, variables[i:i+1], new(ir.Attr)
	}
	for _, in := range loop.Body {
		if !s.inHead(in, cut) {
			s.extendTail(&turn, in, cut)
		}
	}
	for i, in := range carried {
		s.add(&turn, ir.Instr{Op: ir.Set, Lanes: in.Lanes}, variables[i], s.of[in.ID].ahead)
	}
	loop.Body = turn

	runs := s.add(&whole, ir.Instr{Op: ir.Lt, Type: ir.Bool}, lo, hi)
	s.add(&whole, ir.Instr{Op: ir.If, Attr: &ir.Attr{Body: append(before, loop)}}, runs)
	return whole
}

// copyHead adds the head of one turn to a body.
func (s *staggerer) copyHead(body *[]*ir.Instr, loop, turn *ir.Instr, cut int) {
	for _, in := range loop.Body {
		if !s.inHead(in, cut) {
			continue
		}
		args := slices.Clone(in.Args)
		for i, arg := range args {
			if arg == loop {
				args[i] = turn
			} else if s.of[arg.ID].inside {
				args[i] = s.of[arg.ID].ahead
			}
		}
		s.of[in.ID].ahead = s.add(body, *in, args...)
	}
}

// extendTail adds an instruction to a body, after what it is the first to need of the head: a Get, or something cheap.
func (s *staggerer) extendTail(body *[]*ir.Instr, in *ir.Instr, cut int) {
	for user := range ir.All([]*ir.Instr{in}) {
		for _, arg := range user.Args {
			if arg.ID < len(s.of) && s.inHead(arg, cut) && !s.of[arg.ID].inTail {
				s.of[arg.ID].inTail = true
				s.extendTail(body, arg, cut)
			}
		}
	}
	*body = append(*body, in)
}

// add appends to a body a new instruction with the fields of like.
func (s *staggerer) add(body *[]*ir.Instr, like ir.Instr, args ...*ir.Instr) *ir.Instr {
	in := &ir.Instr{Op: like.Op, Type: like.Type, Lanes: max(like.Lanes, 1), ID: s.kernel.Values, Args: args, Attr: like.Attr}
	if in.Attr == nil {
		in.Attr = new(ir.Attr)
	}
	s.kernel.Values++
	*body = append(*body, in)
	return in
}
