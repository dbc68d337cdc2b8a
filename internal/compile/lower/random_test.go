package lower

import (
	"math/rand/v2"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// sketcher writes random nests. Every extent is the parameter size, so most indices can be kept in range.
type sketcher struct {
	ir.Builder
	random  *rand.Rand
	types   []ir.Type // of the operands
	size    *ir.Instr
	shift   *ir.Instr   // a small parameter
	indices []*ir.Instr // of the open loops
	values  []*ir.Instr // that are sure to be specified
	locals  []*ir.Instr
	folds   []ir.Op // of the results
	budget  int
}

// The operands of a random nest.
const (
	sources      = 3
	pointers     = sources // holds indices
	smallTable   = pointers + 1
	firstTarget  = smallTable + 1
	totals       = firstTarget + 2
	operandCount = totals + 1

	tableLength = 4
)

var numberTypes = []ir.Type{
	ir.Float64, ir.Float64, ir.Float32, ir.Float32, ir.Int64, ir.Int32, ir.Int16, ir.Int8, ir.Uint8, ir.Uint8, ir.Uint16, ir.Uint32, ir.Uint64,
}

func oneOf[T any](random *rand.Rand, all ...T) T { return all[random.IntN(len(all))] }

func (s *sketcher) sometimes(n int) bool { return s.random.IntN(n) == 0 }

// randomNest returns a nest of some rank, and the types of its operands.
func randomNest(random *rand.Rand, rank int) (*ir.Program, []ir.Type) {
	s := &sketcher{random: random, budget: 1 + random.IntN(8)}
	usual := oneOf(random, numberTypes...)
	for operand := range operandCount {
		t, o := usual, ir.Operand{Name: string(rune('a' + operand)), Rank: rank}
		switch {
		case operand == pointers:
			t = oneOf(random, ir.Uint8, ir.Int32, ir.Int64)
		case operand == smallTable:
			o.Rank, o.Len, o.Table = 1, tableLength, true
		case operand != firstTarget && s.sometimes(3):
			t, o.Rank = oneOf(random, numberTypes...), 1+random.IntN(rank)
		}
		s.Operands, s.types = append(s.Operands, o), append(s.types, t)
	}
	s.size, s.shift = s.NewParam("size", ir.Int64), s.NewParam("shift", ir.Int64)
	s.values = []*ir.Instr{s.shift}
	for range random.IntN(3) {
		t := oneOf(random, numberTypes...)
		s.Results = append(s.Results, s.Do(ir.Var, s.NewParam("result", t)))
		s.folds = append(s.folds, oneOf(random, ir.Add, ir.Min, ir.Max))
	}
	s.outerLoops(rank)
	return s.Finish(), s.types
}

func (s *sketcher) outerLoops(left int) {
	if left == 0 {
		s.statements()
		s.store(firstTarget)
		return
	}
	lo, hi := s.Int(s.random.Int64N(3)), offset(&s.Builder, s.size, -s.random.Int64N(3))
	if len(s.indices) > 0 && s.sometimes(8) {
		hi = s.indices[0]
	}
	s.loop(lo, hi, func() {
		if s.sometimes(6) {
			s.values = append(s.values, s.load())
		}
		if s.sometimes(6) {
			s.reduction(func() { s.outerLoops(left - 1) })
		} else {
			s.outerLoops(left - 1)
		}
	})
}

func (s *sketcher) scoped(build func()) {
	values, locals := len(s.values), len(s.locals)
	build()
	s.values, s.locals = s.values[:values], s.locals[:locals]
}

func (s *sketcher) loop(lo, hi *ir.Instr, body func()) {
	s.For("", lo, hi, 1, func(index *ir.Instr) {
		s.indices = append(s.indices, index)
		s.scoped(body)
		s.indices = s.indices[:len(s.indices)-1]
	})
}

// reduction declares a variable around what inner adds, and stores what becomes of it.
func (s *sketcher) reduction(inner func()) {
	variable := s.Do(ir.Var, s.number(oneOf(s.random, s.types[0], s.types[0], ir.Int64), 1))
	s.scoped(func() {
		s.locals = append(s.locals, variable)
		inner()
	})
	s.values = append(s.values, s.Do(ir.Get, variable))
	s.store(firstTarget + 1)
}

func (s *sketcher) statements() {
	for ; s.budget > 0; s.budget-- {
		s.statement()
		if s.sometimes(3) {
			return
		}
	}
}

func (s *sketcher) statement() {
	s.budget--
	switch choice := s.random.IntN(10); {
	case choice == 0 && s.sometimes(2):
		condition := s.condition()
		for _, arm := range []*ir.Instr{condition, s.Do(ir.Not, condition)} {
			s.If(arm, 0, func() {
				s.scoped(s.statements)
				s.store(firstTarget)
			})
		}
	case choice < 2:
		condition := s.condition()
		var value *ir.Instr
		s.If(condition, 0, func() {
			s.scoped(func() {
				s.statements()
				value = s.load()
			})
		})
		s.values = append(s.values, s.Do(ir.Select, condition, value, s.Const(value.Type, 1, 0)))
	case choice < 4 && len(s.indices) < 4:
		s.reduction(s.innerLoop)
	case choice < 6 && len(s.locals) > 0:
		s.update(oneOf(s.random, s.locals...))
	case choice < 7 && len(s.Results) > 0:
		i := s.random.IntN(len(s.Results))
		s.Emit(ir.Instr{Op: ir.Fold, Attr: &ir.Attr{With: s.folds[i]}}, s.Results[i], s.summable(s.Results[i].Type))
	case choice == 7:
		s.access(ir.AddTo, totals, s.summable(s.types[totals]), s.anyIndices(totals))
	case choice == 8 || choice == 9 && s.sometimes(2):
		s.store(firstTarget + s.random.IntN(2))
	default:
		s.values = append(s.values, s.load())
	}
}

func (s *sketcher) innerLoop() {
	centre, zero := oneOf(s.random, s.indices...), s.Int(0)
	lo, hi := zero, s.Do(ir.Min, s.size, s.Int(oneOf[int64](s.random, 3, 20)))
	switch s.random.IntN(5) {
	case 0:
		lo, hi = s.Do(ir.Max, offset(&s.Builder, centre, -2), zero), s.Do(ir.Min, offset(&s.Builder, centre, 2), s.size)
	case 1:
		hi = s.Do(ir.Min, s.dataIndex(), s.Int(5))
	case 2:
		lo = s.dataIndex()
		hi = s.Do(ir.Min, offset(&s.Builder, lo, 3), s.size)
	case 3:
		hi = s.Do(ir.Min, centre, hi)
	}
	s.loop(lo, hi, func() {
		s.statements()
		s.update(s.locals[len(s.locals)-1])
		if s.sometimes(5) {
			s.If(s.condition(), 0, func() { s.Do(ir.Break) })
		}
	})
}

func (s *sketcher) update(variable *ir.Instr) {
	x := s.number(variable.Type, 2)
	if s.sometimes(4) {
		s.Do(ir.Set, variable, s.Do(ir.Sub, x, s.Do(ir.Get, variable)))
		return
	}
	s.Emit(ir.Instr{Op: ir.Fold, Attr: &ir.Attr{With: []ir.Op{ir.Add, ir.Add, ir.Max}[variable.ID%3]}}, variable, x)
}

func (s *sketcher) access(op ir.Op, operand int, x *ir.Instr, indices []*ir.Instr) *ir.Instr {
	in := ir.Instr{Op: op, Attr: &ir.Attr{N: operand}}
	if op == ir.Load {
		in.Type = s.types[operand]
		return s.Emit(in, indices...)
	}
	return s.Emit(in, append([]*ir.Instr{x}, indices...)...)
}

// store writes the cell of the outer indices.
func (s *sketcher) store(operand int) {
	indices := make([]*ir.Instr, s.Operands[operand].Rank)
	for axis := range indices {
		indices[axis] = s.Int(0)
		if axis < len(s.indices) {
			indices[axis] = s.indices[axis]
		}
	}
	x := s.number(s.types[operand], 3)
	if s.sometimes(4) {
		x = s.Do(ir.Add, x, s.access(ir.Load, operand, nil, indices))
	}
	s.access(ir.Store, operand, x, indices)
}

func (s *sketcher) load() *ir.Instr {
	operand := s.random.IntN(sources)
	switch s.random.IntN(8) {
	case 0:
		index := s.Do(ir.And, s.dataIndex(), s.Int(tableLength-1+int64(number(s.sometimes(20)))))
		return s.access(ir.Load, smallTable, nil, []*ir.Instr{index})
	case 1, 2:
		return s.guardedLoad(operand)
	}
	return s.access(ir.Load, operand, nil, s.anyIndices(operand))
}

// guardedLoad reads a neighbour where there is one.
func (s *sketcher) guardedLoad(operand int) (value *ir.Instr) {
	inside := s.Bool(true)
	var indices []*ir.Instr
	for axis := range s.Operands[operand].Rank {
		index := s.neighbour(axis)
		indices = append(indices, index)
		inside = s.Do(ir.And, inside, s.Do(ir.And, s.Do(ir.Le, s.Int(0), index), s.Do(ir.Lt, index, s.size)))
	}
	s.If(inside, 0, func() { value = s.access(ir.Load, operand, nil, indices) })
	return s.Do(ir.Select, inside, value, s.Const(value.Type, 1, 0))
}

func (s *sketcher) loopIndex(axis int) *ir.Instr {
	if axis >= len(s.indices) || s.sometimes(5) {
		return oneOf(s.random, s.indices...)
	}
	return s.indices[axis]
}

// neighbour returns an index that may be a little out of range.
func (s *sketcher) neighbour(axis int) *ir.Instr {
	index := s.loopIndex(axis)
	switch s.random.IntN(6) {
	case 0:
		return s.Do(ir.Sub, index, s.shift)
	case 1:
		return s.Do(ir.Sub, index, s.indices[len(s.indices)-1])
	case 2:
		t := oneOf(s.random, ir.Int32, ir.Uint8, ir.Uint64)
		return s.Convert(ir.Int64, offset(&s.Builder, s.Convert(t, index), s.random.Int64N(3)-1))
	}
	return offset(&s.Builder, index, s.random.Int64N(5)-2)
}

func (s *sketcher) dataIndex() *ir.Instr {
	indices := make([]*ir.Instr, s.Operands[pointers].Rank)
	for axis := range indices {
		indices[axis] = s.loopIndex(axis)
	}
	return s.Convert(ir.Int64, s.access(ir.Load, pointers, nil, indices))
}

func (s *sketcher) anyIndices(operand int) (indices []*ir.Instr) {
	for axis := range s.Operands[operand].Rank {
		indices = append(indices, s.anyIndex(axis))
	}
	return indices
}

// anyIndex returns an index that is nearly always in range.
func (s *sketcher) anyIndex(axis int) *ir.Instr {
	index, last := s.loopIndex(axis), offset(&s.Builder, s.size, -1)
	switch s.random.IntN(16) {
	case 0:
		return s.Do(ir.Max, s.Int(0), s.Do(ir.Min, s.neighbour(axis), last))
	case 1:
		return s.Do(ir.Rem, s.Do(ir.Add, index, oneOf(s.random, last, s.Int(1), s.Do(ir.Add, last, s.size))), s.size)
	case 2:
		return s.Do(ir.And, offset(&s.Builder, index, 1), last)
	case 3:
		return s.Do(oneOf(s.random, ir.Div, ir.Shr, ir.Rem), index, s.Int(2+s.random.Int64N(2)))
	case 4:
		return s.Do(ir.Sub, last, index)
	case 5:
		return s.dataIndex()
	case 6:
		return s.Do(ir.Select, s.Do(ir.Eq, index, s.Int(0)), last, offset(&s.Builder, index, -1))
	case 7:
		return s.Do(ir.Rem, s.Do(ir.Mul, index, s.Int(2)), s.size)
	case 8:
		if s.sometimes(3) {
			return s.neighbour(axis)
		}
		return s.Int(0)
	}
	return index
}

func (s *sketcher) condition() *ir.Instr {
	index := oneOf(s.random, s.indices...)
	compare := oneOf(s.random, ir.Eq, ir.Ne, ir.Lt, ir.Le)
	switch s.random.IntN(6) {
	case 0:
		return s.Do(compare, s.Do(ir.Rem, s.Do(ir.Add, index, s.indices[0]), s.Int(2)), s.Do(ir.And, s.shift, s.Int(1)))
	case 1:
		return s.Do(compare, index, oneOf(s.random, s.shift, s.indices[0], offset(&s.Builder, s.size, -2), s.Do(ir.Div, s.size, s.Int(2))))
	case 2:
		return s.Do(compare, s.shift, s.Int(1))
	case 3:
		return s.Do(oneOf(s.random, ir.And, ir.Or), s.condition(), s.Do(ir.Not, s.Do(compare, s.Int(1), index)))
	}
	t := oneOf(s.random, s.types[:sources]...)
	return s.Do(compare, s.number(t, 1), s.number(t, 0))
}

// summable returns a number whose sums are exact in any order.
func (s *sketcher) summable(t ir.Type) *ir.Instr {
	return s.Convert(t, s.Do(ir.And, s.number(ir.Int32, 1), s.Const(ir.Int32, 1, 7)))
}

func (s *sketcher) number(t ir.Type, depth int) *ir.Instr {
	if depth == 0 || s.sometimes(4) {
		return s.Convert(t, s.leaf())
	}
	if s.sometimes(5) {
		return s.Convert(t, s.number(oneOf(s.random, ir.Int64, ir.Int64, ir.Int32, ir.Float32), depth))
	}
	x, y := s.number(t, depth-1), s.number(t, depth-1)
	ops := []ir.Op{ir.Add, ir.Add, ir.Sub, ir.Mul, ir.Min, ir.Max, ir.Div, ir.Select, ir.Pick, ir.Neg}
	if t.IsInt() {
		ops = slices.Concat(ops, []ir.Op{ir.Rem, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Shr, ir.Not})
	}
	switch op := oneOf(s.random, ops...); {
	case op == ir.Select:
		return s.Do(op, s.Do(ir.Lt, x, y), s.number(t, 0), y)
	case op == ir.Pick:
		return s.Do(op, s.Do(ir.And, s.number(ir.Int64, 0), s.Int(1)), x, y)
	case op == ir.Neg || op == ir.Not:
		return s.Do(op, x)
	case t.IsInt() && (op == ir.Div || op == ir.Rem) && s.sometimes(8):
		s.Emit(ir.Instr{Op: ir.Require, Attr: &ir.Attr{Fault: ir.DivideByZero}}, s.Do(ir.Ne, y, s.IntLike(y, 0)))
		return s.Do(op, x, y)
	case t.IsInt() && (op == ir.Div || op == ir.Rem):
		return s.Do(op, x, s.Do(ir.Or, y, s.IntLike(y, 1)))
	default:
		return s.Do(op, x, y)
	}
}

func (s *sketcher) leaf() *ir.Instr {
	switch s.random.IntN(8) {
	case 0:
		return oneOf(s.random, s.indices...)
	case 1:
		return s.Int(s.random.Int64N(12) - 2)
	case 2, 3, 4:
		return s.values[max(len(s.values)-1-s.random.IntN(2), 0)]
	}
	return s.load()
}
