package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/strided/strided/internal/compile/difftest"
)

// Patterns of expressions. X is an operand of the type in hand, T that type, K a constant that is not 0,
// F a float64, and U a small unsigned integer.
var (
	floatPatterns = []string{
		"(X + X)", "(X + X)", "(X - X)", "(X * X)", "(X * X)", "(X / X)", "(X * K)", "(K * X)", "(X + K)", "(K - X)", "(X / K)", "(K / X)",
		"(- X)", "min(X, X)", "max(X, X)", "max(X, K)", "min(X, K, X)", "(X*X + X)",
	}
	mathPatterns = []string{
		"math.Abs(X)", "math.Sqrt(X)", "math.Floor(X)", "math.Ceil(X)", "math.Trunc(X)", "math.Copysign(X, number(X))",
		"math.Min(X, X)", "math.Max(X, X)", "math.FMA(X, X, X)", "(X * third)", "(gain * X)", "(weights[U&3] * X)",
		"math.Round(X)", "math.RoundToEven(X)", "math.Float64frombits(math.Float64bits(number(X)) >> 1)",
	}
	integerPatterns = []string{
		"(X + X)", "(X + X)", "(X - X)", "(X * X)", "(X * K)", "(X + K)", "(K - X)", "(X / K)", "(X % K)", "(X / (X | 1))", "(X % (X | 1))",
		"(X & X)", "(X | X)", "(X ^ X)", "(X &^ X)", "(X & K)", "(^X)", "(- X)", "(X << 1)", "(X << 5)", "(X >> 1)", "(X >> 7)", "(X >> 33)",
		"(X << U)", "(X >> U)", "(X >> (U & 7))", "min(X, X)", "max(X, X)", "max(X, K)", "quotient(X, X)",
	}
	riskyPatterns      = []string{"(X / (X + 9))", "(X % (X - 40))", "(X << (X + 7))", "(X + T(shifts[U&15/3]))"}
	comparisonPatterns = []string{"(X < X)", "(X <= X)", "(X > K)", "(X >= X)", "(X == X)", "(X != X)", "(X != K)", "(X < K)"}
	logicPatterns      = []string{"(X && X)", "(X || X)", "(X && X)", "(X || X)", "!X", "(X == X)", "(X != X)", "math.IsNaN(F)", "math.IsInf(F, 0)"}
)

// expression returns one of a scalar type that is never a constant.
func (w *writer) expression(typ string, depth int) string {
	switch {
	case typ == "bool":
		return w.condition(depth)
	case depth <= 0 || w.chance(6):
		return w.leaf(typ)
	case w.chance(7):
		from := w.numberType()
		return convert(typ, from, w.expression(from, depth-1))
	case w.fuel > 0 && w.chance(20):
		return w.valueHelper(typ)
	case isFloat(typ) && w.chance(4):
		return convert(typ, "float64", w.expand(pick(w, mathPatterns), "float64", depth))
	case isFloat(typ):
		return w.expand(pick(w, floatPatterns), typ, depth)
	case w.chance(100):
		w.spec.Risky = true
		return w.expand(pick(w, riskyPatterns), typ, depth)
	}
	return w.expand(pick(w, integerPatterns), typ, depth)
}

func (w *writer) expand(pattern, typ string, depth int) string {
	return word.ReplaceAllStringFunc(pattern, func(letter string) string {
		switch letter {
		case "X":
			return w.expression(typ, depth-1)
		case "F":
			return w.expression("float64", depth-1)
		case "U":
			return w.expression("uint8", depth-1)
		case "K":
			return w.constant(typ)
		case "T":
			return typ
		}
		return letter
	})
}

func (w *writer) constant(typ string) string {
	switch {
	case isFloat(typ):
		return w.oneOf("0.5", "2", "3", "0.1", "(-1)", "1", "1e3", "(-2.75)")
	case strings.HasSuffix(typ, "int") && w.chance(6), strings.HasSuffix(typ, "64") && w.chance(3):
		return w.oneOf("1000003", "4294967296", "6364136223846793005")
	case strings.HasPrefix(typ, "int") && w.chance(6):
		return w.oneOf("(-1)", "(-3)", "(-8)")
	}
	return w.oneOf("1", "2", "3", "4", "7", "10", "16", "127")
}

func (w *writer) condition(depth int) string {
	switch {
	case depth > 1 && w.chance(3):
		return w.expand(pick(w, logicPatterns), "bool", depth)
	case w.chance(3):
		return w.indexCondition()
	case w.chance(8):
		return w.guardedRead()
	case w.chance(9):
		return w.leaf("bool")
	}
	return w.expand(pick(w, comparisonPatterns), w.numberType(), depth)
}

func (w *writer) indexCondition() string {
	i, j := pick(w, w.indices), pick(w, w.indices)
	if w.chance(6) {
		return substitute(w.oneOf("(C == 1)", "(I == C)", "(I < C)", "(C > 0 && I == 0)", "(I == 0 || C == 2)"), "I", i.name, "C", w.newChoice(3))
	}
	return substitute(w.oneOf(
		"(I == 0)", "(I > 0)", "(I < N-1)", "(I == N-1)", "(I >= 2 && I+2 < N)", "(I == 0 || J == 0 || I == N-1)",
		"(I < J+1)", "(I != J-1)", "(I%2 == 0)", "((I+J)&1 == 1)", "(I < N/2)", "(2*I+J > 9)", "(uint(I-3) < 5)",
	), "I", i.name, "J", j.name, "N", i.size.text)
}

// guardedRead returns a condition with an index that would be out of range but for its guard.
func (w *writer) guardedRead() string {
	typ := w.numberType()
	indices := w.someIndices(false)
	axes, names := plainAxes(indices)
	k, by := w.IntN(len(axes)), 1+w.IntN(2)
	var guard string
	if w.chance(2) {
		names[k] = shift(names[k], -by)
		guard = w.oneOf(names[k]+" >= 0 &&", fmt.Sprint(indices[k].name, " < ", by, " ||"))
	} else {
		names[k] = shift(names[k], by)
		guard = names[k] + w.oneOf(" < N &&", " >= N ||")
	}
	v := w.newView("a", typ, axes, difftest.Arg{Role: difftest.Input})
	w.views = append(w.views, v)
	return fmt.Sprintf("(%s %s > 1)", substitute(guard, "N", indices[k].size.text), w.read(cell{v, names}))
}

func (w *writer) leaf(typ string) string {
	switch roll := w.IntN(20); {
	case roll < 7 && len(w.locals) > 0:
		return w.readLocal(typ)
	case roll < 10 && len(w.cells) > 0:
		c := pick(w, w.cells)
		return w.someOf(typ, c.element, w.read(c))
	case roll == 10:
		return convert(typ, "int", pick(w, w.indices).name)
	case roll == 11 && typ != "bool" && w.chance(3):
		return fmt.Sprintf("(%s %s %s)", w.newArg("k", typ, difftest.Arg{}), w.oneOf("+", "-", "*"), w.newArg("k", typ, difftest.Arg{}))
	case roll == 11 && w.chance(4):
		from := w.oneOf(composites...)
		return w.someOf(typ, from, w.newArg("k", from, difftest.Arg{}))
	case roll == 11:
		return w.newArg("k", typ, difftest.Arg{})
	case roll == 12 && w.chance(2):
		return w.lookUp(typ)
	}
	v := w.input(typ)
	return w.someOf(typ, v.element, w.read(w.anyCell(v)))
}

// nearValue returns a value that needs no index from data.
func (w *writer) nearValue(typ string) string {
	if len(w.locals) > 0 {
		return w.readLocal(typ)
	}
	return convert(typ, "int", pick(w, w.indices).name+"*7")
}

// readLocal prefers the latest, so that few are left unused.
func (w *writer) readLocal(typ string) string {
	l := w.locals[max(w.IntN(len(w.locals)), w.IntN(len(w.locals)))]
	return w.someOf(typ, l.element(), l.value())
}

// someOf returns a part of x, which has type from, as typ.
func (w *writer) someOf(typ, from, x string) string {
	if from == "Body" && w.chance(4) {
		return convert(typ, "float64", x+".energy()")
	}
	p := w.somePart(from)
	if same := filter(partsOf(from), func(p part) bool { return p.typ == typ }); len(same) > 0 && !w.chance(4) {
		p = pick(w, same)
	}
	return convert(typ, p.typ, x+p.path)
}

// somePart may index an array by a variable.
func (w *writer) somePart(typ string) part {
	parts := partsOf(typ)
	p := pick(w, parts)
	if strings.HasPrefix(typ, "[") && w.chance(3) {
		p.path = fmt.Sprintf("[%s%%%d]", pick(w, w.indices).name, len(parts))
	}
	return p
}

func (w *writer) lookUp(typ string) string {
	key := w.expression("uint8", 1)
	switch w.IntN(4) {
	case 0:
		return convert(typ, "float32", fmt.Sprintf("kernel[%s&1][%s%%3]", pick(w, w.indices).name, key))
	case 1:
		return w.newArg("t", "[256]"+typ, difftest.Arg{}) + "[" + key + "]"
	}
	n := pick(w, []int{2, 4, 5, 8, 9, 16, 40})
	return fmt.Sprintf("%s[%s%%%d]", w.newArg("t", fmt.Sprintf("[%d]%s", n, typ), difftest.Arg{}), key, n)
}

// value returns an expression of any type of element.
func (w *writer) value(typ string) string {
	if slices.Contains(scalars, typ) {
		return w.expression(typ, 1+w.IntN(3))
	}
	same := filter(w.locals, func(l local) bool { return l.element() == typ })
	switch {
	case len(same) > 0 && w.chance(2):
		return pick(w, same).value()
	case typ == "Nested" || w.chance(2):
		return w.read(w.anyCell(w.input(typ)))
	}
	var parts []string
	for _, p := range partsOf(typ) {
		if !w.chance(6) {
			parts = append(parts, strings.Trim(p.path, ".[]")+": "+w.expression(p.typ, 1))
		}
	}
	return "(" + typ + "{" + strings.Join(parts, ", ") + "})"
}
