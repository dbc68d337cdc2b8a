package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"

	"github.com/strided/strided/internal/compile/depend"
	"github.com/strided/strided/internal/compile/front"
)

// plan is how a Fast function differs from the marked one.
type plan struct {
	*marked
	nests []*nest
	kept  []keptLoop
	calls []*ast.Ident // of marked functions, outside the nests
	// selections are the calls that name methods. A new method could hide the plain form, and not the Fast one.
	selections []*types.Selection
}

// nest is a loop that is compiled.
type nest struct {
	*front.Nest // that of the first variant, which differs from the others only in its Program and its Bind
	variants    []variant
	loop        ast.Stmt
	labeled     *ast.LabeledStmt // the same with its label, or nil
}

// newNest returns a nest that is yet to be translated. around has the nodes that hold the loop, the outermost first.
func newNest(loop ast.Node, around []ast.Node) *nest {
	labeled, _ := around[len(around)-1].(*ast.LabeledStmt)
	return &nest{loop: loop.(ast.Stmt), labeled: labeled}
}

// keptLoop is a loop over views that stays Go, around others that are compiled.
type keptLoop struct {
	loop   ast.Stmt
	reason string
	// whole is the same loop as one nest, which runs in order where its turns are too short to repay calls. It may be nil.
	whole *nest
}

type chooser struct {
	*viewUses
	front *front.Package
	names front.Names
}

func newChooser(p *pkg, names front.Names) *chooser {
	return &chooser{findViewUses(p), front.NewPackage(p.fset, p.builtSyntax(), p.types, p.info), names}
}

// choose decides what becomes of each loop of a function, and reports what cannot be made fast.
func (c *chooser) choose(f *marked) *plan {
	pl := &plan{marked: f}
	known := len(c.problems)
	ast.PreorderStack(f.decl.Body, nil, func(node ast.Node, around []ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok {
			c.reference(pl, name, around[len(around)-1])
		}
		if !c.isViewLoop(node) {
			return true
		}
		return c.loop(pl, newNest(node, around))
	})
	if len(c.problems) == known && len(pl.nests) == 0 && len(pl.calls) == 0 && c.of(f.decl.Body)&runsFast == 0 {
		c.errorf(f.decl.Name.Pos(), "%s has no loop over the elements of a view, and calls no marked function; "+
			"remove the mark, or move it to the function that has the loop", key(f.decl))
	}
	return pl
}

// loop makes a loop a nest, keeps it, or refuses it. It reports whether it was kept.
func (c *chooser) loop(pl *plan, n *nest) (kept bool) {
	use := c.indexing(n.loop)
	err := c.translate(pl.decl, n)
	if refusal, refused := errors.AsType[*front.Error](err); refused {
		if use.worthKeeping() {
			return pl.keep(n.loop, fmt.Sprintf("%s:%d does not compile", filepath.Base(refusal.Pos.Filename), refusal.Pos.Line), nil)
		}
		reason := "cannot compile the loop at " + c.where(n.loop.Pos()) + ": " + strings.TrimPrefix(refusal.Error(), refusal.Pos.String()+": ")
		if c.innerLoopsCompile(pl, n.loop) {
			reason += c.whyNotGo(use)
		}
		c.problems = append(c.problems, problem{refusal.Pos, reason})
		return false
	}

	kind := depend.Static(n.Program).Loops[0].Kind
	conflict, shown := depend.Conflict{}, false
	if kind == depend.Carried {
		conflict, shown = depend.Shown(n.Program)
	}
	switch {
	case shown && use.mayStayGo():
		return pl.keep(n.loop, "its turns depend on each other", n.ifSweep(use, conflict))
	case shown:
		c.errorf(n.loop.Pos(), "cannot compile this loop: %s%s", c.explain(n.Program, conflict), c.whyNotGo(use))
	// Turns that meet through data or by adding are compiled too, but a time loop, whose inner loops store whole views, loses by that.
	case use.worthKeeping() && use.innerStores && (kind == depend.Carried || kind != depend.Free && !use.sweeps) && c.innerLoopsCompile(pl, n.loop):
		return pl.keep(n.loop, "its turns may depend on each other", n.ifSweep(use, conflict))
	default:
		pl.nests = append(pl.nests, n)
	}
	return false
}

// innerLoopsCompile reports whether each loop over views within a loop could be a nest, or stay Go.
func (c *chooser) innerLoopsCompile(pl *plan, loop ast.Stmt) bool {
	compile := true
	ast.PreorderStack(loopBody(loop), nil, func(node ast.Node, around []ast.Node) bool {
		if !c.isViewLoop(node) {
			return true
		}
		inner := newNest(node, around)
		compile = compile && (c.translate(pl.decl, inner) == nil || c.indexing(inner.loop).worthKeeping())
		return false
	})
	return compile
}

func (pl *plan) keep(loop ast.Stmt, reason string, whole *nest) (kept bool) {
	pl.kept = append(pl.kept, keptLoop{loop, reason, whole})
	return true
}

// ifSweep returns n if it takes the rows of a view in order, as for the sums of columns, and could run whole;
// otherwise nil. It may have no label, since its text will stand twice in one function.
func (n *nest) ifSweep(use indexing, conflict depend.Conflict) *nest {
	if !use.sweeps || conflict.Write != nil && !conflict.Write.Op.Accesses() {
		return nil
	}
	for node := range ast.Preorder(n.statement()) {
		if _, labeled := node.(*ast.LabeledStmt); labeled {
			return nil
		}
	}
	return n
}

// statement returns the loop with its label.
func (n *nest) statement() ast.Stmt {
	if n.labeled != nil {
		return n.labeled
	}
	return n.loop
}

// whyNotGo returns the lines that tell why a refused loop does not stay Go, if it has inner loops that store.
func (c *chooser) whyNotGo(use indexing) string {
	if !use.indexedStore.IsValid() {
		return ""
	}
	return "\n\tthe loop cannot stay Go around its inner loops, because its variable indexes the store at " + c.where(use.indexedStore) +
		"\n\tto run it in order, put the inner loops in a marked function, and call the Fast form of that from a function without the mark"
}

// reference deals with a name outside the nests.
func (c *chooser) reference(pl *plan, name *ast.Ident, parent ast.Node) {
	object := c.used(name)
	switch {
	case c.fast[object] != nil:
		pl.calls = append(pl.calls, name)
		found := c.lookUp(name.Name+suffix, name.Pos())
		if selector, ok := parent.(*ast.SelectorExpr); ok && selector.Sel == name {
			pl.selections = append(pl.selections, c.info.Selections[selector])
			found, _, _ = types.LookupFieldOrMethod(c.info.TypeOf(selector.X), true, c.types, name.Name+suffix)
		}
		if origin(found) != c.fast[object] {
			c.errorf(name.Pos(), "something else named %s%s hides the compiled form of %[1]s here; rename that", name.Name, suffix)
		}
	case c.uses[object]&loops != 0 && (c.funcs[object] != nil || isTopLevel(object)):
		c.errorf(name.Pos(), "%s loops over views, and would not be compiled; %s%s", name.Name, c.remedy(object), pl.keptAround(c.pkg, name.Pos()))
	}
}

// lookUp returns what a name means at a place in the package, or nil.
func (p *pkg) lookUp(name string, at token.Pos) types.Object {
	_, found := p.types.Scope().Innermost(at).LookupParent(name, at)
	return found
}

func (c *chooser) remedy(function types.Object) string {
	if fn := c.funcs[function]; fn != nil {
		return fmt.Sprintf("mark it with %s at %s, or call it from a function without the mark", mark, c.where(fn.Pos()))
	}
	return "declare it as a function, and mark that with " + mark
}

// keptAround says why the innermost loop around a position is no nest, which would have inlined a call there.
func (pl *plan) keptAround(p *pkg, pos token.Pos) (note string) {
	for _, k := range pl.kept {
		if holds(k.loop, pos) {
			note = "\n\tthe loop at " + p.where(k.loop.Pos()) + " stays Go, because " + k.reason
		}
	}
	return note
}

func holds(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() }
