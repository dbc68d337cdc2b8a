package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/strided/strided/internal/compile/difftest"
)

// size is one of the sizes of a scene, or a constant.
type size struct {
	text     string
	number   int // -1 for a constant
	constant int
}

func fixed(n int) size { return size{fmt.Sprint(n), -1, n} }

// index is the variable of a loop. It is from margin to below size - margin.
type index struct {
	name   string
	size   size
	margin int
}

// axis has times·size + plus elements, where the size is that of a row times that of a column if it is flat.
type axis struct {
	size        size
	times, plus int
	column      *size
}

func (a axis) extent() difftest.Extent {
	e := difftest.Extent{Times: a.times, Plus: a.plus}
	for _, s := range []*size{&a.size, a.column} {
		switch {
		case s == nil:
		case s.number < 0:
			e.Times *= s.constant
		default:
			e.Sizes = append(e.Sizes, s.number)
		}
	}
	return e
}

// view is an argument that is a view, or a slice.
type view struct {
	name, element string
	axes          []axis
	slice         bool
	apart         int // the number of loops, from the outermost, whose turns are known to write different cells
}

// cell is an element of a view.
type cell struct {
	*view
	indices []string
}

func (w *writer) newView(stem, element string, axes []axis, arg difftest.Arg) *view {
	for _, a := range axes {
		arg.Extents = append(arg.Extents, a.extent())
	}
	v := &view{element: element, axes: axes}
	typ := "*strided.View[" + element + "]"
	if arg.Role == difftest.Input && len(axes) == 1 && len(w.views) > 0 && w.chance(4) {
		v.slice = true
		typ = "[]" + element
	}
	v.name = w.newArg(stem, typ, arg)
	return v
}

func (c cell) list() string { return strings.Join(c.indices, ", ") }

func (c cell) pointer() string { return fmt.Sprintf("%s.Ptr(%s)", c.name, c.list()) }

func (w *writer) read(c cell) string {
	switch {
	case c.slice:
		return fmt.Sprintf("%s[%s]", c.name, c.list())
	case w.chance(10):
		return fmt.Sprintf("strided.At%d(%s, %s)", len(c.indices), c.name, c.list())
	case w.chance(16):
		return "(*" + c.pointer() + ")"
	}
	return fmt.Sprintf("%s.At(%s)", c.name, c.list())
}

func (w *writer) write(c cell, x string) string {
	switch {
	case w.chance(10):
		return fmt.Sprintf("strided.Set%d(%s, %s, %s)\n", len(c.indices), c.name, x, c.list())
	case w.chance(9):
		return fmt.Sprintf("*%s = %s\n", c.pointer(), x)
	}
	return fmt.Sprintf("%s.Set(%s, %s)\n", c.name, x, c.list())
}

// someIndices returns most of the indices in scope, and mostly in order. The first is among them if it must be.
func (w *writer) someIndices(withFirst bool) []index {
	chosen := filter(w.indices, func(i index) bool { return withFirst && i == w.indices[0] || !w.chance(8) })
	if len(chosen) == 0 {
		return w.indices[:1]
	}
	if w.chance(8) {
		w.Shuffle(len(chosen), func(a, b int) { chosen[a], chosen[b] = chosen[b], chosen[a] })
	}
	return chosen
}

func plainAxes(indices []index) (axes []axis, names []string) {
	for _, i := range indices {
		axes = append(axes, axis{size: i.size, times: 1})
		names = append(names, i.name)
	}
	return axes, names
}

// input returns a view that may be read at any index. It prefers an old one, and one with parts of the type.
func (w *writer) input(typ string) *view {
	fits := filter(w.views, func(v *view) bool {
		return slices.ContainsFunc(partsOf(v.element), func(p part) bool { return p.typ == typ }) || v.element == typ
	})
	switch {
	case len(fits) > 0 && !w.chance(5):
		return pick(w, fits)
	case len(w.views) > 4 && slices.Contains(scalars, typ):
		return pick(w, w.views)
	case slices.Contains(scalars, typ) && w.chance(4):
		typ = w.elementType()
	}
	axes, _ := plainAxes(w.someIndices(false))
	for i := range axes {
		axes[i].times += w.IntN(9) / 8 * (1 + w.IntN(2))
		axes[i].plus = pick(w, []int{0, 0, 0, 1, 2, 4})
	}
	if w.chance(8) {
		axes = slices.Insert(axes, w.IntN(2)*len(axes), axis{size: fixed(2 + w.IntN(3)), times: 1})
	}
	v := w.newView("a", typ, axes, difftest.Arg{Role: difftest.Input})
	w.views = append(w.views, v)
	return v
}

// anyCell returns a cell at indices of any kind that are in range.
func (w *writer) anyCell(v *view) cell {
	c := cell{view: v}
	for k, a := range v.axes {
		index := w.anyIndex(a)
		if a.size.number >= 0 && a.column == nil && !v.slice && w.chance(2) {
			index = strings.ReplaceAll(index, "%"+a.size.text, fmt.Sprintf("%%%s.Extent(%d)", v.name, k))
		}
		c.indices = append(c.indices, index)
	}
	return c
}

func (w *writer) anyIndex(a axis) string {
	matching := filter(w.indices, func(i index) bool { return i.size == a.size })
	n := a.size.text
	switch {
	case len(matching) == 0 && a.size.number < 0 && !w.chance(4):
		return fmt.Sprint(w.IntN(a.size.constant))
	case len(matching) == 0 || w.chance(14):
		return w.dataIndex(a.size)
	}
	i := pick(w, matching)
	window := filter(w.indices, func(k index) bool { return k.size.number < 0 && k.size.constant <= a.plus+1 })
	switch {
	case a.column != nil:
		return i.name + "*" + a.column.text + " + " + w.anyIndex(axis{size: *a.column, times: 1})
	case len(window) > 0 && w.chance(2):
		return scale(a.times, i.name) + " + " + pick(w, window).name
	case w.chance(5):
		return substitute(w.oneOf(
			"(I+1)%N", "(I+N-1)%N", "(I+5)%N", "wrap(I-1, N)", "wrap(I+1, N)", "wrap(I+shifts[2], N)",
			"min(I+1, N-1)", "max(I-1, 0)", "min(max(2*I-3, 0), N-1)", "N-1-I", "I/2", "I>>1", "I&^1", "I%3", "I*I%N", "0", "N-1",
		), "I", i.name, "N", n)
	}
	return shift(scale(a.times, i.name), w.IntN(a.times+a.plus+2*i.margin)-i.margin)
}

func scale(times int, x string) string {
	if times == 1 {
		return x
	}
	return fmt.Sprint(times, "*", x)
}

func shift(x string, by int) string {
	if by == 0 {
		return x
	}
	return fmt.Sprintf("%s%+d", x, by)
}

// dataIndex returns an index from data that is below s.
func (w *writer) dataIndex(s size) string {
	if w.chance(3) {
		return fmt.Sprintf("int(uint16(%s)) %% %s", w.nearValue("int"), s.text)
	}
	return w.indexFromView(axis{size: s, times: 1})
}

func (w *writer) indexFromView(into axis) string {
	axes, names := plainAxes(w.someIndices(false))
	typ := w.oneOf("int", "int32", "int32", "uint32", "uint16", "uint8")
	v := w.newView("x", typ, axes, difftest.Arg{Role: difftest.Index, Limit: into.extent()})
	return convert("int", typ, w.read(cell{v, names}))
}

// newCell returns a cell of a new view that no other turn of the outermost loop has.
func (w *writer) newCell(element string, role difftest.Role) cell {
	indices := w.someIndices(true)
	axes, names := plainAxes(indices)
	apart := len(indices) == len(w.indices)
	for k, i := range indices {
		switch w.IntN(24) {
		case 0:
			axes[k].plus = 1 + w.IntN(3)
			names[k] = shift(i.name, axes[k].plus)
		case 1:
			names[k] = i.size.text + "-1-" + i.name
		case 2:
			axes[k].times = 2 + w.IntN(2)
			names[k] = shift(scale(axes[k].times, i.name), w.IntN(2))
		case 3:
			names[k] = fmt.Sprintf("(%s+%s)%%%s", i.name, w.newChoice(7), i.size.text)
		case 4:
			if i != w.indices[0] {
				names[k] = w.anyIndex(axes[k])
				apart = false
			}
		}
	}
	if len(indices) == 2 && w.chance(12) {
		axes = []axis{{size: indices[0].size, times: 1, column: &indices[1].size}}
		names = []string{indices[0].name + "*" + indices[1].size.text + "+" + indices[1].name}
	}
	v := w.newView("u", element, axes, difftest.Arg{Role: role})
	if apart {
		v.apart = len(indices)
	}
	if role == difftest.Output {
		w.stored = append(w.stored, v)
	}
	return cell{v, names}
}
