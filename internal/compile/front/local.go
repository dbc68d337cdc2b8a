package front

import (
	"go/ast"
	"go/types"
	"strconv"

	"github.com/strided/strided/internal/compile/ir"
)

// locals is what a pass knows of the variables that are declared inside the nest.
type locals struct {
	cells map[string]*cell // by key
	born  int              // cells so far
	// oldestWritten is the least birth of the cells that were assigned; 0 after a write to anything else.
	oldestWritten int
	foldReads     []foldRead
}

func newLocals() locals { return locals{cells: map[string]*cell{}} }

// cell is a variable of the nest, or a part of one, that does not split.
type cell struct {
	typed
	key, name string
	value     value
	birth     int // counts from 1; 0 for a reduction of the nest
	loops     int // the real loops that were open then
	writes    int
	isIndex   bool
	fold      *fold // while a loop only reduces into it
}

// group is a struct or a small array of the nest.
type group struct {
	whole
	parts []place
}

// whole is a place that is only ever read or written part by part.
type whole struct{ typed }

func (w whole) get(t *translator) value    { return t.unsupported(w.of) }
func (w whole) put(t *translator, _ value) { t.reject(nil, w.of) }

func (g *group) part(_ *translator, k int) place { return g.parts[k] }

// declare makes the variable that an identifier defines.
func (t *translator) declare(name *ast.Ident, v value) place {
	variable, ok := t.info.Defs[name].(*types.Var)
	if !ok || name.Name == "_" {
		return nil
	}
	p := t.allocate(t.key(name), name.Name, t.typeOf(name), v)
	t.frame.variables[variable] = p
	return p
}

// temporary makes a variable for the value of an expression.
func (t *translator) temporary(e ast.Node, typ types.Type, v value) place {
	return t.allocate(t.key(e)+"'", "", typ, v)
}

func (t *translator) allocate(key, name string, typ types.Type, v value) place {
	if array, ok := v.(*outer); ok && is[*types.Array](typ) && !t.knows(isModified, key) {
		return &frozen{array, key}
	}
	if !splits(typ) {
		return t.newCell(key, name, typ, v)
	}
	g := &group{whole{typed{typ}}, make([]place, partsIn(typ))}
	for k := range g.parts {
		g.parts[k] = t.allocate(key+"."+strconv.Itoa(k), name, partType(typ, k), t.valuePart(v, k))
	}
	return g
}

func (t *translator) newCell(key, name string, typ types.Type, v value) *cell {
	t.born++
	t.nodes++
	c := &cell{typed: typed{typ}, key: key, name: name, birth: t.born, loops: len(t.loops)}
	c.value = c.admit(t, v)
	t.cells[key] = c
	return c
}

// admit returns what the cell holds once it is given v. An interface would need to know the type of its value.
func (c *cell) admit(t *translator, v value) value {
	if o, ok := v.(*outer); v == nil || !types.IsInterface(c.of) || ok && types.IsInterface(o.of) {
		return v
	}
	return t.unsupported(c.of)
}

// part is called only for an array that is too large to split.
func (c *cell) part(t *translator, _ int) place {
	t.reject(c.value, c.of)
	return nil
}

func (c *cell) get(t *translator) value {
	t.noteRead(reading{writes: &c.writes})
	if c.fold != nil {
		return scalar{c.fold.get(t)}
	}
	if x, ok := c.value.(scalar); ok {
		return scalar{t.refine(x.Instr)}
	}
	return c.value
}

func (c *cell) put(t *translator, v value) {
	if c.isIndex {
		t.refuse("the body changes %s, so the turns of its loop cannot be counted beforehand; change a copy, or use continue or break", c.name)
	}
	c.writes++
	t.oldestWritten = min(t.oldestWritten, c.birth)
	t.noteCarried(c)
	if c.fold != nil {
		c.fold.put(t, t.instr(v, c.of))
		return
	}
	t.replace(c, c.admit(t, v))
}

// changes calls do, and reports whether that wrote to anything that existed before.
func (t *translator) changes(do func()) bool {
	born, before := t.born, t.oldestWritten
	t.oldestWritten = born + 1
	do()
	oldest := t.oldestWritten
	t.oldestWritten = min(before, oldest)
	return oldest <= born
}

// frozen is a local copy of an outer array, or a part of one. While neither changes, the original stands for it.
type frozen struct {
	place
	key string // of the copy
}

func (f *frozen) part(t *translator, k int) place { return f.freeze(f.place.part(t, k)) }
func (f *frozen) entry(t *translator, index *ir.Instr) place {
	return f.freeze(t.entry(f.place, index))
}
func (f *frozen) put(t *translator, _ value) { t.learn(isModified, f.key) }

func (f *frozen) freeze(part place) place {
	if e, ok := part.(*element); ok {
		e.operand.watched = true
	}
	return &frozen{part, f.key}
}
