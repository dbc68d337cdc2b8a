package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/strided/strided/internal/compile/difftest"
)

// scope is what a statement can see and do.
type scope struct {
	indices []index
	locals  []local
	cells   []cell     // that this turn of the outermost loop has to itself
	others  []variable // the variables of its loops
	exits   []string   // the statements that leave it
	helper  bool
	pure    bool // it may not store
}

// local is a variable with the type of an element, or a pointer to a cell.
type local struct {
	variable
	into *view // of a pointer
}

func (l local) element() string { return strings.TrimPrefix(l.typ, "*") }

func (l local) value() string {
	if l.typ != l.element() {
		return "(*" + l.name + ")"
	}
	return l.name
}

// within returns what write does, and forgets what that did to the scope.
func (w *writer) within(write func() string) string {
	defer func(outer scope) { w.scope = outer }(w.scope)
	return write()
}

func (w *writer) statements(most int) (text string) {
	for range 1 + w.IntN(most) {
		text += w.statement()
	}
	return text
}

// block returns statements in braces, of which the last has an effect.
func (w *writer) block() string {
	return w.within(func() string {
		text := ""
		if w.fuel > 0 && w.chance(2) {
			text = w.statements(2)
		}
		if len(w.exits) > 0 && w.chance(4) {
			return "{\n" + text + w.exit() + "}"
		}
		return "{\n" + text + w.change() + "}"
	})
}

func (w *writer) exit() string {
	exit := pick(w, w.exits)
	if typ, ok := strings.CutPrefix(exit, "return "); ok {
		exit = "return " + w.expression(typ, 1)
	}
	return exit + "\n"
}

func (w *writer) statement() string {
	w.fuel--
	roll := w.IntN(20)
	switch {
	case roll < 5:
		return w.declareLocal()
	case roll < 10 || w.fuel <= 0:
		return w.change()
	case roll < 14:
		return w.branch() + "\n"
	case roll < 15:
		return w.switchStatement()
	case roll < 16:
		return w.localArray()
	case roll < 17 && !w.pure:
		return w.storingHelper()
	case len(w.indices) < 4:
		return w.innerLoop()
	}
	return w.declareLocal()
}

// addLocal returns a statement that keeps the compiler from calling the local unused.
func (w *writer) addLocal(name, typ string) string {
	w.locals = append(slices.Clip(w.locals), local{variable: variable{name, typ}})
	return "_ = " + name + "\n"
}

func (w *writer) declareLocal() string {
	name, typ := w.newName("s"), w.elementType()
	switch {
	case w.chance(8):
		return fmt.Sprintf("var %s %s\n", name, typ) + w.addLocal(name, typ)
	case w.chance(12):
		other := w.newName("s")
		typ = w.oneOf("int", "float64")
		text := fmt.Sprintf("%s, %s := ordered(%s, %s)\n", name, other, w.value(typ), w.value(typ))
		return text + w.addLocal(name, typ) + w.addLocal(other, typ) + w.oneOf("", fmt.Sprintf("%s, %s = %[2]s, %[1]s+%[2]s\n", name, other))
	case !w.pure && w.chance(6):
		c := w.ownCell()
		use := w.addLocal(name, "*"+c.element)
		w.locals[len(w.locals)-1].into = c.view
		return name + " := " + c.pointer() + "\n" + use
	}
	return fmt.Sprintf("%s := %s\n", name, w.value(typ)) + w.addLocal(name, typ)
}

// change returns a statement that changes a local, or has an effect outside the nest.
func (w *writer) change() string {
	targets := filter(w.locals, func(l local) bool { return !w.pure || l.typ == l.element() })
	switch {
	case len(targets) > 0 && (w.pure || w.chance(3)):
		l := pick(w, targets)
		return w.assign(l.value(), l.element(), l.into)
	case w.pure:
		return w.declareLocal()
	}
	return w.effect()
}

// assign changes all or a part of a local, or of a cell of a view.
func (w *writer) assign(target, typ string, in *view) string {
	switch {
	case typ == "Pair" && w.chance(3):
		return fmt.Sprintf("%s.rotate(%s, 0.6)\n", target, w.expression("float64", 1))
	case w.chance(4):
		return target + " = " + w.value(typ) + "\n"
	}
	p := w.somePart(typ)
	var operator string
	switch {
	case p.typ == "bool":
		operator = "="
	case isFloat(p.typ) && in != nil && in.apart != len(w.indices): // where += may be regrouped
		operator = w.oneOf("*=", "/=", "= "+target+p.path+" +")
	case w.chance(10):
		return target + p.path + w.oneOf("++\n", "--\n")
	case isFloat(p.typ):
		operator = w.oneOf("=", "+=", "+=", "-=", "*=", "/=")
	default:
		operator = w.oneOf("=", "+=", "+=", "-=", "*=", "^=", "|=", "&=")
	}
	return fmt.Sprintf("%s%s %s %s\n", target, p.path, operator, w.value(p.typ))
}

func (w *writer) branch() string {
	if w.chance(8) {
		return w.within(func() string {
			name, typ := w.newName("s"), w.numberType()
			head := fmt.Sprintf("if %s := %s; %[1]s < %[3]s ", name, w.value(typ), w.constant(typ))
			w.addLocal(name, typ)
			return head + w.block()
		})
	}
	text := "if " + w.condition(1+w.IntN(2)) + " " + w.block()
	switch w.IntN(6) {
	case 0:
		return text + " else " + w.branch()
	case 1, 2:
		return text + " else " + w.block()
	}
	return text
}

func (w *writer) switchStatement() string {
	clause := func(head string) string {
		return head + ":" + strings.TrimSuffix(strings.TrimPrefix(w.block(), "{"), "}")
	}
	text := "switch {\n"
	heads := []string{w.condition(1), w.condition(1)}
	if w.chance(2) {
		tag := w.newName("s")
		text = fmt.Sprintf("switch %s := %s; %[1]s & 7 {\n", tag, w.expression(w.oneOf(integers...), 1))
		heads = []string{"0", "1, 5", "2"}[:2+w.IntN(2)]
	}
	for i, head := range heads {
		text += clause("case " + head)
		if i == 0 && w.chance(6) {
			text += "fallthrough\n"
		}
	}
	if w.chance(2) {
		text += clause("default")
	}
	return text + "}\n"
}

// localArray fills an array in a loop, changes one entry, and reads another.
func (w *writer) localArray() string {
	name, typ, n := w.newName("r"), w.numberType(), 2+w.IntN(4)
	k := w.newName("q")
	fill := w.within(func() string {
		w.addIndex(index{name: k, size: fixed(n)}, variable{k, "int"})
		return w.expression(typ, 1)
	})
	entry := func() string {
		if w.chance(2) {
			return fmt.Sprintf("%s[%d]", name, w.IntN(n))
		}
		return fmt.Sprintf("%s[%s%%%d]", name, w.expression("uint8", 0), n)
	}
	sum := w.newName("s")
	text := fmt.Sprintf("var %s [%d]%s\nfor %s := range %s {\n%[1]s[%[4]s] = %[6]s\n}\n", name, n, typ, k, w.oneOf(name, "len("+name+")"), fill)
	return text + w.assign(entry(), typ, nil) + fmt.Sprintf("%s := %s - %s\n", sum, entry(), entry()) + w.addLocal(sum, typ)
}

// storingHelper returns a call of a new function, which may return early.
func (w *writer) storingHelper() string {
	return w.newHelper("", func() string { return w.statements(2) + w.effect() }) + "\n"
}

// valueHelper returns a call of a new function that has no effects.
func (w *writer) valueHelper(typ string) string {
	w.fuel--
	return w.newHelper(typ, func() string {
		w.pure = true
		return fmt.Sprintf("%sif %s {\n%s}\nreturn %s\n", w.statement(), w.condition(1), w.exit(), w.expression(typ, 2))
	})
}

// newHelper adds a function whose parameters are the variables that its body names, and returns a call.
func (w *writer) newHelper(result string, write func() string) string {
	body := w.within(func() string {
		w.helper = true
		w.exits = []string{strings.TrimSpace("return " + result)}
		return write()
	})
	visible := slices.Clone(w.others)
	for _, l := range w.locals {
		visible = append(visible, l.variable)
	}
	name := w.newName(w.name + "h")
	declared, called := name, name
	if w.packed {
		declared, called = fmt.Sprintf("(g *%sArgs) %s", w.name, name), "g."+name
	} else {
		visible = append(visible, w.args...)
	}
	params := filter(visible, func(v variable) bool { return mentions(body, v.name) })
	w.helpers = append(w.helpers, fmt.Sprintf("\nfunc %s(%s) %s {\n%s}\n", declared, declare(params, ", "), result, body))
	return called + "(" + list(params) + ")"
}

// ownCell returns a cell that may be read and written.
func (w *writer) ownCell() cell {
	var c cell
	if len(w.cells) > 0 && w.chance(2) {
		c = pick(w, w.cells)
	} else {
		c = w.newCell(w.elementType(), difftest.Output)
	}
	w.cells = append(slices.Clip(w.cells), c)
	return c
}
