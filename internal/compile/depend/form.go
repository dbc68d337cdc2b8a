package depend

import (
	"math"

	"github.com/strided/strided/internal/compile/ir"
)

// form is the linear form f[0] + f[1]·x₁ + f[2]·x₂ + ... of integer unknowns. It is never empty,
// and the coefficients beyond its end are 0.
type form []int64

func (f form) at(k int) int64 {
	if k < len(f) {
		return f[k]
	}
	return 0
}

// combine sets f to a·x + b·y modulo 2^64, and reports whether nothing wrapped. f may be x.
func (f form) combine(a int64, x form, b int64, y form) (exact bool) {
	exact = true
	for k := range f {
		left, okLeft := product(a, x.at(k))
		right, okRight := product(b, y.at(k))
		total, ok := sum(left, right)
		f[k] = total
		exact = exact && okLeft && okRight && ok
	}
	return exact
}

// product returns x·y, and whether that and its negation fit.
func product(x, y int64) (int64, bool) {
	p := x * y
	if x == int64(int32(x)) && y == int64(int32(y)) {
		return p, true
	}
	return p, p != math.MinInt64 && (x == 0 || p/x == y)
}

// sum returns x + y, and whether that and its negation fit.
func sum(x, y int64) (int64, bool) {
	s := x + y
	return s, (x^s)&(y^s) >= 0 && s != math.MinInt64
}

func abs(x int64) int64 { return max(x, -x) }

// floorDiv takes a positive y.
func floorDiv(x, y int64) int64 {
	if x%y < 0 {
		return x/y - 1
	}
	return x / y
}

// span is the integers from lo to hi, both included.
type span struct{ lo, hi int64 }

// A span with one of these ends has no end on that side.
const (
	noLeast    = math.MinInt64
	noGreatest = math.MaxInt64
)

var everything = span{noLeast, noGreatest}

func spanOf(t ir.Type) span {
	if t == ir.Uint64 {
		return span{0, noGreatest}
	}
	return span{int64(ir.Identity(ir.Max, t)), int64(ir.Identity(ir.Min, t))}
}

func (s span) meet(t span) span { return span{max(s.lo, t.lo), min(s.hi, t.hi)} }
func (s span) join(t span) span { return span{min(s.lo, t.lo), max(s.hi, t.hi)} }

// fits reports whether the integer type t holds all of s.
func (s span) fits(t ir.Type) bool {
	return s.lo != noLeast && s.hi != noGreatest && s.meet(spanOf(t)) == s
}

// plus returns a span that holds x + a·y for all x in s and y in t.
func (s span) plus(a int64, t span) span {
	least, greatest := t.lo, t.hi
	hasLeast, hasGreatest := t.lo != noLeast, t.hi != noGreatest
	if a < 0 {
		least, greatest = greatest, least
		hasLeast, hasGreatest = hasGreatest, hasLeast
	}
	end := func(x, y int64, finite bool, none int64) int64 {
		scaled, okScaled := product(a, y)
		total, ok := sum(x, scaled)
		if x == none || !finite || !okScaled || !ok {
			return none
		}
		return total
	}
	return span{end(s.lo, least, hasLeast, noLeast), end(s.hi, greatest, hasGreatest, noGreatest)}
}

// arena hands out forms, which are valid until it is reset.
type arena struct {
	words []int64
	used  int
}

func (a *arena) reset() { a.used = 0 }

// form returns n zeros.
func (a *arena) form(n int) form {
	if a.used+n > len(a.words) {
		a.words = make([]int64, max(2*len(a.words), n, 256))
		a.used = 0
	}
	f := a.words[a.used : a.used+n : a.used+n]
	a.used += n
	clear(f)
	return f
}
