package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/strided/strided/internal/compile/difftest"
)

const mostSizes = 4

// nests returns the body of the function.
func (w *writer) nests() (text string) {
	for range 1 + w.IntN(5)/4 {
		w.fuel = 1 + w.IntN(10)
		switch w.IntN(14) {
		case 0:
			text += w.redBlack()
		case 1:
			text += w.timeLoop()
		case 2:
			text += w.triangle()
		case 3:
			text += w.sweep()
		default:
			text += w.nest(pick(w, []int{1, 1, 2, 2, 2, 2, 3}))
		}
		w.views = append(w.views, w.stored...)
		w.stored = nil
	}
	return text
}

// nest returns loops within each other, which mostly have nothing between their headers.
func (w *writer) nest(depth int) string {
	return w.loop(func() (text string) {
		if depth == 1 {
			if w.fuel > 1 {
				text = w.statements(4)
			}
			if len(w.views) > 0 && w.chance(2) {
				return text + w.effect()
			}
			c := w.ownCell()
			return text + w.write(c, w.value(c.element))
		}
		if w.chance(8) {
			return w.innerLoop() + w.write(w.newCell("int", difftest.Output), w.value("int"))
		}
		if w.chance(4) {
			text = w.statements(2)
		}
		text += w.nest(depth - 1)
		if w.chance(5) {
			text += w.change()
		}
		return text
	})
}

// innerLoop returns a loop that may accumulate into a new local.
func (w *writer) innerLoop() string {
	if w.chance(3) {
		return w.loop(func() string { return w.statements(2) + w.change() })
	}
	sum, typ := w.newName("s"), w.numberType()
	loop := w.loop(func() (body string) {
		if w.chance(3) {
			w.addLocal(sum, typ)
		}
		if w.chance(3) {
			body = w.statements(2)
		}
		step := w.oneOf("$ += X", "$ += X", "$ = $/2 + X", "$ = max($, X)", "$ = X - $")
		return body + w.expand(strings.ReplaceAll(step, "$", sum), typ, 3) + "\n"
	})
	return fmt.Sprintf("var %s %s\n", sum, typ) + loop + w.addLocal(sum, typ) + w.keep(sum, typ)
}

// keep returns a statement that stores a value, if that is allowed.
func (w *writer) keep(x, typ string) string {
	if w.pure {
		return ""
	}
	return w.write(w.newCell(typ, difftest.Output), x)
}

// freeSize returns a size that no loop in scope runs over, if there is one.
func (w *writer) freeSize() size {
	for _, s := range w.sizes {
		if !slices.ContainsFunc(w.indices, func(i index) bool { return i.size == s }) {
			return s
		}
	}
	number := len(w.sizes)
	if number == mostSizes {
		return pick(w, w.sizes)
	}
	s := size{number: number}
	extent := axis{size: s, times: 1}
	if w.chance(3) {
		s.text = w.newView("e", "uint8", []axis{extent}, difftest.Arg{Role: difftest.Index}).name + ".Extent(0)"
	} else {
		s.text = w.newArg("n", "int", difftest.Arg{Role: difftest.Size, Limit: extent.extent()})
	}
	w.sizes = append(w.sizes, s)
	w.spec.Powers = append(w.spec.Powers, 1)
	return s
}

func (w *writer) addIndex(i index, declared variable) {
	w.indices = append(slices.Clip(w.indices), i)
	w.others = append(slices.Clip(w.others), declared)
	if i.size.number >= 0 {
		power := len(filter(w.indices, func(j index) bool { return j.size == i.size }))
		w.spec.Powers[i.size.number] = max(w.spec.Powers[i.size.number], power)
	}
}

// Patterns of headers. I is the index, N its size, and J an outer index of that size.
var (
	wholeHeaders = []string{
		"I := range N", "I := range N", "I := range N", "I := 0; I < N; I++", "I := 0; I < N; I++", "I := 0; I <= N-1; I++",
		"I := 1; I < N; I++", "I := range N - 1", "I := 0; I < N; I += 2", "I := 1; I <= N-1; I += 3", "I := N / 2; I < N; I++",
		"I := N - 1; I >= 0; I--", "I := N - 1; I > 0; I -= 2", "I := 0; N > I; I = I + 1", "I := range min(N, 19)",
	}
	marginHeaders     = []string{"I := 1; I < N-1; I++", "I := 1; I < N-1; I++", "I := 1; I <= N-2; I += 2", "I := N - 2; I >= 1; I--"}
	triangularHeaders = []string{"I := range J", "I := 0; I <= J; I++", "I := J + 1; I < N; I++", "I := max(J-2, 0); I < min(J+3, N); I++", "I := J; I >= 0; I--"}
)

// loop returns a loop of any form around what body writes.
func (w *writer) loop(body func() string) string {
	outermost := len(w.indices) == 0
	i := index{name: w.newName("i")}
	declared := variable{i.name, "int"}
	header, outer := pick(w, wholeHeaders), ""
	switch roll := w.IntN(12); {
	case !outermost && (roll < 2 || len(w.indices) > 2):
		i.size = fixed(2 + w.IntN(4))
		if w.chance(8) {
			i.size = fixed(20)
		}
	case !outermost && roll == 2:
		j := pick(w, w.indices)
		i.size, header, outer = j.size, pick(w, triangularHeaders), j.name
	case !outermost && roll == 3:
		i.size = w.freeSize()
		bound := axis{size: i.size, times: 1, plus: 1}
		header = fmt.Sprintf("I := %s / 2; I < %s; I++", w.indexFromView(bound), w.indexFromView(bound))
	case !outermost && roll == 4 && w.chance(2):
		i.size, header = w.freeSize(), "I := 0; I < N && "+w.nearValue("int")+" != I; I++"
	case roll < 7:
		i.size, i.margin, header = w.freeSize(), 1, pick(w, marginHeaders)
	case roll == 7 && w.chance(2):
		i.size, declared.typ = w.freeSize(), w.oneOf("int32", "uint32", "uint", "int64")
		header = strings.ReplaceAll(w.oneOf("I := range T(N)", "I := T(0); I < T(N); I++"), "T", declared.typ)
		i.name = "int(" + i.name + ")"
	case roll == 8 && w.chance(2):
		i.size, header = w.freeSize(), w.oneOf("I := -2; I < N-2; I++", "I := -2; I <= N-3; I += 2")
		i.name = "(" + i.name + "+2)"
	case roll == 9 && w.chance(3):
		i.size, header = w.freeSize(), "I := "+w.newChoice(3)+"; I < N; I += "+w.newChoice(3)+" + 1"
	default:
		i.size = w.freeSize()
	}
	header = substitute(header, "I", declared.name, "N", i.size.text, "J", outer)
	return w.loopWith(header, i, declared, body)
}

func (w *writer) loopWith(header string, i index, declared variable, body func() string) string {
	return w.within(func() string {
		label := w.newName("loop")
		w.exits = filter(w.exits, func(exit string) bool { return exit != "continue" && exit != "break" })
		w.exits = append(w.exits, "continue", "continue "+label)
		if len(w.indices) > 0 {
			w.exits = append(w.exits, "break", "break "+label)
		}
		w.addIndex(i, declared)
		text := body()
		if !mentions(text, declared.name) {
			text = "_ = " + declared.name + "\n" + text
		}
		text = "for " + header + " {\n" + text + "}\n"
		if mentions(text, label) {
			return label + ":\n" + text
		}
		return text
	})
}

// interior returns loops that leave a margin of 1, around what body writes.
func (w *writer) interior(depth int, body func() string) string {
	if depth == 0 {
		return body()
	}
	return w.interiorLoop("1", "++", func() string { return w.interior(depth-1, body) })
}

func (w *writer) interiorLoop(start, step string, body func() string) string {
	i := index{w.newName("i"), w.freeSize(), 1}
	header := fmt.Sprintf("%s := %s; %[1]s < %[3]s-1; %[1]s%[4]s", i.name, start, i.size.text, step)
	return w.loopWith(header, i, variable{i.name, "int"}, body)
}

// stencil returns the sum of the neighbours of a cell.
func (w *writer) stencil(c cell) string {
	var terms []string
	for k, name := range c.indices {
		for _, by := range []int{-1, 1} {
			neighbour := cell{c.view, slices.Clone(c.indices)}
			neighbour.indices[k] = shift(name, by)
			terms = append(terms, w.read(neighbour))
		}
	}
	return "(" + strings.Join(terms, " + ") + ")"
}

// here returns the cell of a new view at the indices in scope.
func (w *writer) here(typ string) cell {
	axes, names := plainAxes(w.indices)
	return cell{w.newView("u", typ, axes, difftest.Arg{Role: difftest.Output}), names}
}

// redBlack returns a sweep in place over the cells of one colour.
func (w *writer) redBlack() string {
	colour := w.newChoice(2)
	sum := func() string {
		_, names := plainAxes(w.indices)
		return strings.Join(names, "+")
	}
	relax := func() string {
		c := w.here(w.numberType())
		return w.write(c, w.stencil(c)+"/4 + "+w.value(c.element)) + w.statement()
	}
	depth := 2 + w.IntN(2)
	if w.chance(2) {
		return w.interior(depth-1, func() string { return w.interiorLoop("1 + ("+sum()+"+"+colour+")%2", " += 2", relax) })
	}
	return w.interior(depth, func() string {
		parity := "(" + sum() + ")" + w.oneOf("%2", "&1")
		if w.chance(2) {
			return fmt.Sprintf("if %s != %s {\ncontinue\n}\n%s", parity, colour, relax())
		}
		return fmt.Sprintf("if %s == %s {\n%s}\n", parity, colour, relax())
	})
}

// timeLoop returns a loop that must stay Go, around a stencil between two views.
func (w *writer) timeLoop() string {
	var now, next cell
	step := w.interior(1+w.IntN(2), func() string {
		typ := w.numberType()
		now, next = w.here(typ), w.here(typ)
		return w.statement() + w.write(next, w.stencil(now)+"/8 + "+w.value(typ))
	})
	if w.chance(2) {
		return fmt.Sprintf("for range 3 {\n%s%s, %s = %[3]s, %[2]s\n}\n", step, now.name, next.name)
	}
	return fmt.Sprintf("for t := 0; t <= %s; t++ {\n%s}\n", w.newChoice(3), step)
}

// sweep returns a loop that takes the rows of a view in order into one row, and may keep the last in another.
func (w *writer) sweep() string {
	return w.interior(2+w.IntN(2), func() string {
		typ := w.numberType()
		axes, names := plainAxes(w.indices[1:])
		total := func() cell { return cell{w.newView("u", typ, axes, difftest.Arg{Role: difftest.Output}), names} }
		now, entry := total(), w.read(w.here(typ))
		step := fmt.Sprintf(w.oneOf("%s + %s", "max(%s, %s)", "%s/2 - %s"), w.read(now), entry) + " + " + w.value(typ)
		if w.chance(2) {
			return w.write(now, step)
		}
		before := total()
		return w.write(now, step+" - "+w.read(before)) + w.write(before, entry)
	})
}

// triangle returns a nest that writes one half of a square view, and reads or writes the other.
func (w *writer) triangle() string {
	return w.interior(1, func() string {
		i := w.indices[0]
		j := index{name: w.newName("i"), size: i.size}
		header := w.oneOf(j.name+" := range "+i.name, fmt.Sprintf("%s := %s + 1; %[1]s < %[3]s; %[1]s++", j.name, i.name, i.size.text))
		return w.loopWith(header, j, variable{j.name, "int"}, func() string {
			c := w.here(w.elementType())
			w.cells = []cell{c, {c.view, []string{j.name, i.name}}}
			return w.statement() + w.write(c, w.read(w.cells[1]))
		})
	})
}
