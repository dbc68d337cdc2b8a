package lower

import (
	"math"
	"math/bits"

	"github.com/strided/strided/internal/compile/ir"
)

// span is the integers from least to most. A Uint64 that may pass the greatest int64 has the whole span.
type span struct{ least, most int64 }

var whole = span{math.MinInt64, math.MaxInt64}

func only(n int64) span { return span{n, n} }

func (s span) within(outer span) bool { return outer.least <= s.least && s.most <= outer.most }

func (s span) join(t span) span { return span{min(s.least, t.least), max(s.most, t.most)} }

// under reports whether the magnitudes are below 2ⁿ.
func (s span) under(n int) bool { return s.within(span{1 - 1<<n, 1<<n - 1}) }

// held returns the values of an integer type, as far as int64 has them.
func held(t ir.Type) span {
	switch t {
	case ir.Int64:
		return whole
	case ir.Uint64:
		return span{0, math.MaxInt64}
	}
	return span{int64(ir.Identity(ir.Max, t)), int64(ir.Identity(ir.Min, t))}
}

// anyOf returns the span of an unknown value.
func anyOf(t ir.Type) span {
	if !t.IsInt() || t == ir.Uint64 {
		return whole
	}
	return held(t)
}

// narrowest returns the smallest type of at least size bytes that holds s, if that is smaller than t, and otherwise t.
func (s span) narrowest(t ir.Type, size int) ir.Type {
	for _, narrow := range [...]ir.Type{ir.Int8, ir.Uint8, ir.Int16, ir.Uint16, ir.Int32} {
		if size <= narrow.Size() && narrow.Size() < t.Size() && s.within(held(narrow)) {
			return narrow
		}
	}
	return t
}

// spans has the span of each value of a program.
type spans []span

// spansOf returns what holds of a program's values in every call.
func spansOf(p *ir.Program) spans {
	s := make(spans, p.Values)
	for in := range ir.All(p.Body) {
		s.deduce(in)
	}
	return s
}

// of returns the span of a value in a program that may still grow.
func (s *spans) of(in *ir.Instr) span {
	if in.ID >= len(*s) {
		*s = append(*s, make(spans, in.ID+1)...)
	}
	if known := (*s)[in.ID]; known != (span{}) {
		return known
	}
	(*s)[in.ID] = whole
	if in.Type.IsInt() {
		for _, arg := range in.Args {
			s.of(arg)
		}
		s.deduce(in)
	}
	return (*s)[in.ID]
}

// notNegative reports whether a form is sure to be at least 0, were it computed without wrapping.
func (s *spans) notNegative(f form) bool {
	sum := only(f.constant)
	for _, t := range f.terms {
		worst := s.of(t.atom).least
		if t.times < 0 {
			worst = s.of(t.atom).most
		}
		sum = binarySpan(ir.Add, sum, binarySpan(ir.Mul, only(worst), only(t.times)))
	}
	return sum.least >= 0
}

// deduce sets the span of a value from those of its arguments.
func (s spans) deduce(in *ir.Instr) {
	s[in.ID] = anyOf(in.Type)
	if !in.Type.IsInt() {
		return
	}
	for _, arg := range in.Args {
		if arg.Type == ir.Uint64 && s[arg.ID] == whole && in.Op != ir.And {
			return
		}
	}
	if exact := s.unwrapped(in); exact.within(held(in.Type)) {
		s[in.ID] = exact
	}
}

// unwrapped returns a span that holds the result of an integer instruction, were its type wide enough.
func (s spans) unwrapped(in *ir.Instr) span {
	switch len(in.Args) {
	case 0:
		if in.IsConst() {
			return only(in.Int())
		}
	case 1:
		return unarySpan(in.Op, s[in.Args[0].ID])
	case 2:
		return binarySpan(in.Op, s[in.Args[0].ID], s[in.Args[1].ID])
	}
	if in.Op != ir.Select && in.Op != ir.Pick {
		return whole
	}
	all := s[in.Args[1].ID]
	for _, arg := range in.Args[2:] {
		all = all.join(s[arg.ID])
	}
	return all
}

func unarySpan(op ir.Op, x span) span {
	switch {
	case op == ir.Convert:
		return x
	case !x.under(62):
		return whole
	case op == ir.Neg:
		return span{-x.most, -x.least}
	case op == ir.Abs:
		return span{0, max(-x.least, x.most)}
	}
	return whole
}

func binarySpan(op ir.Op, x, y span) span {
	switch op {
	case ir.For:
		return span{x.least, max(x.least, y.most)}
	case ir.Min:
		return span{min(x.least, y.least), min(x.most, y.most)}
	case ir.Max:
		return span{max(x.least, y.least), max(x.most, y.most)}
	case ir.And, ir.Or, ir.Xor:
		return bitwiseSpan(op, x, y)
	case ir.Add, ir.Sub:
		if op == ir.Sub {
			y = unarySpan(ir.Neg, y)
		}
		if x.under(62) && y.under(62) {
			return span{x.least + y.least, x.most + y.most}
		}
	case ir.Mul:
		if x.under(31) && y.under(31) || x.under(47) && y.under(15) {
			return corners(x, y, func(x, y int64) int64 { return x * y })
		}
	case ir.Div:
		if y.least > 0 {
			return corners(x, y, func(x, y int64) int64 { return x / y })
		}
	case ir.Rem:
		if y.least > 0 {
			return span{max(min(x.least, 0), 1-y.most), min(max(x.most, 0), y.most-1)}
		}
	case ir.Shl:
		if x.under(31) && y.within(span{0, 31}) {
			return corners(x, y, func(x, y int64) int64 { return x << y })
		}
	case ir.Shr:
		if y.least >= 0 {
			return corners(x, y, func(x, y int64) int64 { return x >> y })
		}
	}
	return whole
}

func bitwiseSpan(op ir.Op, x, y span) span {
	switch {
	case x.least < 0 && y.least < 0:
		return whole
	case op == ir.And && x.least < 0:
		return span{0, y.most}
	case op == ir.And && y.least < 0:
		return span{0, x.most}
	case op == ir.And:
		return span{0, min(x.most, y.most)}
	case x.least < 0 || y.least < 0:
		return whole
	}
	return span{0, int64(uint64(1)<<bits.Len64(uint64(x.most|y.most)) - 1)}
}

// corners returns the span of a function that only rises or only falls with each argument.
func corners(x, y span, f func(x, y int64) int64) span {
	a, b, c, d := f(x.least, y.least), f(x.least, y.most), f(x.most, y.least), f(x.most, y.most)
	return span{min(a, b, c, d), max(a, b, c, d)}
}

// workingType returns the type in which the lanes of an integer instruction are best computed: the
// narrowest that holds its arguments and its result. For another instruction it is that of its last argument.
func (s spans) workingType(in *ir.Instr) ir.Type {
	t := in.Args[len(in.Args)-1].Type
	if !t.IsInt() || in.Op == ir.MulHigh || in.Op == ir.Bitcast {
		return t
	}
	all := only(0)
	for _, arg := range in.Args {
		if arg.Type != ir.Bool {
			all = all.join(s[arg.ID])
		}
	}
	if in.Type.IsInt() {
		all = all.join(s[in.ID])
	}
	switch in.Op {
	case ir.Mul, ir.Div, ir.Rem, ir.Shl, ir.Shr: // which processors lack for bytes
		return all.narrowest(t, 2)
	}
	return all.narrowest(t, 1)
}
