package random

import (
	"fmt"
	"slices"

	"github.com/strided/strided/internal/compile/difftest"
)

// reduction is a result of the function.
type reduction struct {
	variable
	with string // "+", "rough", "|", "&", "^", or the name of a function
}

// effect returns a statement that changes memory or a result.
func (w *writer) effect() string {
	switch roll := w.IntN(32); {
	case roll < 5 && !w.helper:
		return w.reduce()
	case roll == 5, roll == 6:
		return w.scatterAdd()
	case roll == 7:
		return w.scatter()
	case roll == 8:
		return w.approximate()
	case roll == 9:
		return w.planes()
	case roll == 10 && len(w.indices) > 1:
		return w.recurrence()
	case roll == 11:
		return w.channels()
	case roll == 12:
		c := w.ownCell()
		return fmt.Sprintf("if %s {\n%s} else {\n%s}\n", w.condition(2), w.write(c, w.value(c.element)), w.write(c, w.value(c.element)))
	case roll < 18:
		c := w.ownCell()
		return w.assign("(*"+c.pointer()+")", c.element, c.view)
	}
	c := w.ownCell()
	return w.write(c, w.value(c.element))
}

// term returns something to add to a sum that may be regrouped. It leaves the sum exact unless it is rough.
func (w *writer) term(typ string, rough bool) string {
	switch {
	case rough:
		return convert(typ, "float64", "positive("+w.value("float64")+")")
	case !isFloat(typ):
		return w.value(typ)
	case w.chance(2):
		return convert(typ, "float64", "whole("+w.value("float64")+")")
	}
	return typ + "(" + w.value(w.oneOf(integers...)) + " & 3)"
}

func (w *writer) reduce() string {
	if len(w.results) == 0 || w.chance(2) {
		r := reduction{variable{w.newName("total"), w.numberType()}, w.oneOf("+", "+", "min", "max")}
		switch {
		case r.with == "+" && isFloat(r.typ) && w.chance(2):
			r.with = "rough"
		case r.with != "+" && r.typ == "float64" && w.chance(3):
			r.with = w.oneOf("math.Min", "math.Max")
		case !isFloat(r.typ) && w.chance(4):
			r.with = w.oneOf("|", "&", "^")
		}
		w.results = append(w.results, r)
		w.spec.Rough = append(w.spec.Rough, r.with == "rough")
	}
	r := pick(w, w.results)
	switch {
	case r.with == "+" && w.chance(5):
		return r.name + "++\n"
	case r.with == "rough":
		return r.name + " += " + w.term(r.typ, true) + "\n"
	case r.with == "+":
		return r.name + w.oneOf(" += ", " += ", " -= ", " = "+r.name+" + ") + w.term(r.typ, false) + "\n"
	case len(r.with) == 1:
		return r.name + " " + r.with + "= " + w.value(r.typ) + "\n"
	case w.chance(4):
		return fmt.Sprintf("%s = %s(%s, %[1]s)\n", r.name, r.with, w.value(r.typ))
	}
	return fmt.Sprintf("%s = %s(%[1]s, %[3]s)\n", r.name, r.with, w.value(r.typ))
}

// scatterAdd adds to cells that other turns add to as well.
func (w *writer) scatterAdd() (text string) {
	axes, _ := plainAxes(filter(w.indices, func(index) bool { return w.chance(3) }))
	if len(axes) == 0 || w.chance(3) {
		axes = append(axes, axis{size: fixed(pick(w, []int{1, 3, 16, 200})), times: 1})
	}
	axes[0].plus = w.IntN(3)
	element, role := w.numberType(), difftest.Tally
	switch {
	case w.chance(6):
		element = w.oneOf("Pair", "Pixel", "[3]float32")
	case isFloat(element) && w.chance(2):
		role = difftest.RoughTally
	}
	v := w.newView("h", element, axes, difftest.Arg{Role: role})
	for range 1 + w.IntN(2) {
		c, p := w.anyCell(v), pick(w, partsOf(element))
		if last := axes[len(axes)-1]; last.size.number < 0 {
			c.indices[len(axes)-1] = w.dataIndex(last.size)
		}
		text += fmt.Sprintf("(*%s)%s += %s\n", c.pointer(), p.path, w.term(p.typ, role == difftest.RoughTally))
	}
	return text
}

// scatter stores at an index from data, where the last store must win.
func (w *writer) scatter() string {
	axes, names := plainAxes(w.someIndices(false))
	k := w.IntN(len(axes))
	names[k] = w.indexFromView(axes[k])
	c := cell{w.newView("u", w.scalarType(), axes, difftest.Arg{Role: difftest.Output}), names}
	if c.element != "bool" && w.chance(2) {
		return w.write(c, w.read(c)+"*3 + "+w.value(c.element))
	}
	return w.write(c, w.value(c.element))
}

// approximate stores the result of a function whose last bits may differ, where nothing else depends on it.
func (w *writer) approximate() string {
	// On amd64, package math's Exp overflows early, and its Log and Pow are wrong for subnormal numbers.
	pattern := w.oneOf(
		"math.Exp(min(X, 709))", "math.Log(X + 1e-300)", "math.Sin(X)", "math.Cos(X)", "math.Tanh(X)",
		"math.Pow(X+1e-300, min(max(X, -9), 9))", "math.Pow(X, 2)",
	)
	return w.write(w.newCell("float64", difftest.Rough), w.expand(pattern, "float64", 2))
}

// channels writes most of the elements along a short axis.
func (w *writer) channels() (text string) {
	axes, names := plainAxes(w.someIndices(true))
	n, last, typ := 2+w.IntN(3), len(axes)-1, w.numberType()
	channel := func(k int) []string { return append(slices.Clip(names), fmt.Sprint(k)) }
	if w.chance(3) {
		axes[last].times = n
		channel = func(k int) []string { return append(names[:last:last], shift(scale(n, names[last]), k)) }
	} else {
		axes = append(axes, axis{size: fixed(n), times: 1})
	}
	v := w.newView("u", typ, axes, difftest.Arg{Role: difftest.Output})
	for k := range n {
		w.cells = append(slices.Clip(w.cells), cell{v, channel(k)})
	}
	for _, k := range w.Perm(n)[w.IntN(4)/3:] {
		text += w.write(cell{v, channel(k)}, w.expression(typ, 1))
	}
	return text
}

// planes writes one plane of a view from any cells of another. Parameters choose the planes.
func (w *writer) planes() string {
	axes, names := plainAxes(w.someIndices(true))
	typ, plane := w.numberType(), w.newChoice(2)
	v := w.newView("u", typ, append([]axis{{size: fixed(3), times: 1}}, axes...), difftest.Arg{Role: difftest.Output})
	from := w.anyCell(v)
	from.indices[0] = plane
	to := cell{v, append([]string{w.oneOf(plane+"+1", "1-"+plane, "("+plane+"+1)%2")}, names...)}
	return w.write(to, w.read(from)+" + "+w.value(typ))
}

// recurrence reads what another turn of an inner loop writes.
func (w *writer) recurrence() string {
	axes, names := plainAxes(w.indices)
	k := 1 + w.IntN(len(axes)-1)
	axes[k].plus = pick(w, []int{1, 1, 2, 5, 9})
	typ := w.numberType()
	v := w.newView("u", typ, axes, difftest.Arg{Role: difftest.Output})
	from, to := cell{v, names}, cell{v, slices.Clone(names)}
	to.indices[k] = shift(names[k], axes[k].plus)
	if w.chance(3) {
		from, to = to, from
	}
	return w.write(to, w.read(from)+w.oneOf(" + ", " - ", "/2 + ")+w.value(typ))
}
