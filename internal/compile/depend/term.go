package depend

import (
	"math/bits"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// term is an integer as a form. Sums and products wrap, so at first a form is only known to
// have the right low bits. That is enough for more sums and products, and for masks.
type term struct {
	instance
	residue form // equals it modulo 2 to the width of its type
	value   form // equals it; nil until it is needed
}

func (q *questioner) residue(v instance) form {
	at := q.find(v)
	return q.terms[at].residue
}

func (q *questioner) value(v instance) form {
	at := q.find(v)
	t := &q.terms[at]
	switch {
	case t.value != nil:
	case q.span(t.residue).fits(v.Type):
		t.value = t.residue
	default:
		t.value = q.unknownFor(t.instance, everything)
		if v.Type.Size() < 8 {
			wraps := q.unknown(everything)
			q.assert(q.equal(t.residue, q.wrapping(1, t.value, 1<<(8*v.Type.Size()), wraps)))
		}
	}
	return t.value
}

// find returns the place of a value among the terms, where it puts it if need be.
func (q *questioner) find(v instance) int {
	v = q.canonical(v)
	for at := range q.terms {
		if q.terms[at].instance == v {
			return at
		}
	}
	q.solver.work -= workPerValue
	t := term{instance: v}
	f, exact := q.translate(v)
	if f == nil {
		f, exact = q.unknownFor(v, everything), true
	}
	t.residue = f
	if exact {
		t.value = f
	}
	q.terms = append(q.terms, t)
	return len(q.terms) - 1
}

// translate returns the residue of a value and whether it is the value itself, or nil if it has no
// more to say than the type does. What it asserts of new unknowns holds in every run.
func (q *questioner) translate(v instance) (f form, exact bool) {
	if value, known := q.nest.constant(v.Instr); known {
		return q.number(value), value >= 0 || v.Type.IsSigned()
	}
	if q.solver.work <= 0 || !v.Type.IsInt() {
		return nil, false
	}
	switch v.Op {
	case ir.For:
		return q.index(v), true
	case ir.Add:
		return q.wrapping(1, q.residue(v.arg(0)), 1, q.residue(v.arg(1))), false
	case ir.Sub:
		return q.wrapping(1, q.residue(v.arg(0)), -1, q.residue(v.arg(1))), false
	case ir.Neg:
		return q.scaled(-1, v.arg(0)), false
	case ir.Not:
		return q.wrapping(-1, q.residue(v.arg(0)), 1, q.number(-1)), false
	case ir.Convert, ir.Bitcast:
		return q.converted(v), false
	case ir.Min, ir.Max, ir.Select, ir.Pick:
		return q.chosen(v), true
	case ir.Abs:
		return q.absolute(v), true
	case ir.Mul, ir.And, ir.Or, ir.Xor:
		if c, known := q.nest.constant(v.Args[0]); known {
			return q.byConstant(v.Op, v.arg(1), c), false
		}
		fallthrough
	case ir.Div, ir.Rem, ir.Shl, ir.Shr:
		if c, known := q.nest.constant(v.Args[1]); known {
			return q.byConstant(v.Op, v.arg(0), c), false
		}
	}
	return nil, false
}

func (q *questioner) scaled(c int64, x instance) form { return q.wrapping(c, q.residue(x), 0, nil) }

func (q *questioner) converted(v instance) form {
	x := v.arg(0)
	switch {
	case !x.Type.IsInt():
		return nil
	case v.Type.Size() <= x.Type.Size():
		return q.residue(x)
	}
	return q.value(x)
}

// chosen returns a value that is one of its arguments.
func (q *questioner) chosen(v instance) form {
	first := 1
	if v.Op == ir.Min || v.Op == ir.Max {
		first = 0
	}
	options := make([]form, len(v.Args)-first)
	reach := span{noGreatest, noLeast}
	for i := range options {
		options[i] = q.value(v.arg(first + i))
		reach = reach.join(q.span(options[i]))
	}
	switch v.Op {
	case ir.Min:
		reach.hi = min(q.span(options[0]).hi, q.span(options[1]).hi)
	case ir.Max:
		reach.lo = max(q.span(options[0]).lo, q.span(options[1]).lo)
	}
	result := q.unknownFor(v, reach)
	cases := make([]formula, len(options))
	for i, option := range options {
		cases[i] = q.equal(result, option)
		switch v.Op {
		case ir.Min:
			q.assert(q.atMost(result, option, 0))
		case ir.Max:
			q.assert(q.atMost(option, result, 0))
		case ir.Select:
			cases[i] = all(cases[i], q.condition(v.arg(0), i == 0))
		default:
			cases[i] = all(cases[i], q.picks(q.value(v.arg(0)), i, len(options)))
		}
	}
	q.assert(either(cases...))
	return result
}

// picks states that index chooses option i of n. The result for an index that is out of
// range is never used, so it may as well be the nearest option.
func (q *questioner) picks(index form, i, n int) formula {
	var notBelow, notAbove formula
	if i > 0 {
		notBelow = q.atMost(q.number(int64(i)), index, 0)
	}
	if i < n-1 {
		notAbove = q.atMost(index, q.number(int64(i)), 0)
	}
	return all(notBelow, notAbove)
}

func (q *questioner) absolute(v instance) form {
	x := q.value(v.arg(0))
	negated, exact := q.combine(-1, x, 0, nil)
	if !exact || !q.span(negated).fits(v.Type) {
		return nil
	}
	result := q.unknownFor(v, span{0, max(q.span(x).hi, q.span(negated).hi)})
	q.assert(either(q.equal(result, x), q.equal(result, negated)))
	return result
}

// byConstant returns the residue of x op c, or nil.
func (q *questioner) byConstant(op ir.Op, x instance, c int64) form {
	const maxShift = 62
	switch {
	case op == ir.Mul:
		return q.scaled(c, x)
	case op == ir.Shl:
		return q.scaled(1<<uint64(c), x)
	case op == ir.Shr && 0 <= c && c <= maxShift:
		return q.divide(q.value(x), 1<<c, true).quotient
	case op == ir.Div && c > 0:
		return q.divide(q.value(x), c, false).quotient
	case op == ir.Rem && c > 0:
		return q.remainder(x, c)
	case op == ir.And, op == ir.Or, op == ir.Xor:
		return q.bitwise(op, x, c)
	}
	return nil
}

func (q *questioner) remainder(x instance, c int64) form {
	if c&(c-1) != 0 || q.span(q.residue(x)).fits(x.Type) {
		return q.divide(q.value(x), c, false).remainder
	}
	// The sign of x is lost, but its low bits are not.
	low := q.divide(q.residue(x), c, true).remainder
	if !x.Type.IsSigned() {
		return low
	}
	result := q.wrapping(1, low, -c, q.unknown(span{0, 1}))
	q.assert(q.atMost(q.number(-c), result, -1))
	return result
}

// bitwise returns the residue of x op mask, or nil.
func (q *questioner) bitwise(op ir.Op, x instance, mask int64) form {
	whole := q.residue(x)
	common := q.masked(whole, mask)
	switch op {
	case ir.Or:
		return q.wrapping(1, q.wrapping(1, whole, -1, common), 1, q.number(mask))
	case ir.Xor:
		return q.wrapping(1, q.wrapping(1, whole, -2, common), 1, q.number(mask))
	}
	return common
}

// masked returns a residue of x & mask. It is precise if the ones of mask, or its zeros, are all together.
func (q *questioner) masked(x form, mask int64) form {
	if mask < 0 {
		return q.wrapping(1, x, -1, q.masked(x, ^mask))
	}
	lowest := mask & -mask
	beyond := mask + lowest
	if beyond < 0 || bits.OnesCount64(uint64(beyond)) != 1 {
		return q.unknown(span{0, mask})
	}
	return q.wrapping(1, q.divide(x, beyond, true).remainder, -1, q.divide(x, lowest, true).remainder)
}

// division is dividend = divisor·quotient + remainder.
type division struct {
	dividend, quotient, remainder form
	divisor                       int64
	floored                       bool // or else truncated
}

// divide takes a positive divisor.
func (q *questioner) divide(x form, divisor int64, floored bool) division {
	if divisor == 1 {
		return division{quotient: x, remainder: q.number(0)}
	}
	reach := q.span(x)
	floored = floored || reach.lo >= 0
	for _, d := range q.divisions {
		if d.divisor == divisor && d.floored == floored && slices.Equal(d.dividend, x) {
			return d
		}
	}
	if reach.lo != noLeast {
		reach.lo = floorDiv(reach.lo, divisor)
	}
	if reach.hi != noGreatest {
		reach.hi /= divisor
	}
	d := division{dividend: x, divisor: divisor, floored: floored, quotient: q.unknown(reach)}
	if floored {
		d.remainder = q.unknown(span{0, divisor - 1})
	} else {
		d.remainder = q.unknown(span{1 - divisor, divisor - 1})
		zero := q.number(0)
		q.assert(either(
			all(q.atMost(zero, x, 0), q.atMost(zero, d.remainder, 0)),
			all(q.atMost(x, zero, -1), q.atMost(d.remainder, zero, 0)),
		))
	}
	q.assert(q.equal(x, q.wrapping(divisor, d.quotient, 1, d.remainder)))
	q.divisions = append(q.divisions, d)
	return d
}
