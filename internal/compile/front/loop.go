package front

import (
	"go/ast"
	"go/token"
	"strconv"

	"github.com/strided/strided/internal/compile/ir"
)

// nesting is the state of the loops that are under way.
type nesting struct {
	loops     []*realLoop
	unrolling *unrolling // the outermost loop that is being unrolled
	outermost *header
	only      ast.Stmt                // the statement of the innermost loop, if that has just one
	widened   map[*ir.Instr]*ir.Instr // for the index of a loop, the same as an Int64

	readsOnce bool                       // the outermost loop's first value or range is being evaluated
	trail     *[]reading                 // collects what a bound reads
	stores    int                        // to operands, so far
	fallible  []*ir.Instr                // all that may panic, so far
	tested    map[[2]*ir.Instr]*ir.Instr // the latest Check or Require with these arguments
}

func newNesting() nesting {
	return nesting{widened: map[*ir.Instr]*ir.Instr{}, tested: map[[2]*ir.Instr]*ir.Instr{}}
}

// realLoop is a loop that becomes a For.
type realLoop struct {
	key     string
	short   ast.Stmt // the loop, if it could be unrolled
	next    *exit    // of continue
	escapes []escape
}

// escape is a flag that tells, after a real loop, that it was left for an exit further out.
type escape struct {
	to    *exit
	taken *cell
}

type unrolling struct {
	loop       ast.Stmt
	sizeBefore int
}

func (t *translator) innermost() *realLoop {
	if len(t.loops) == 0 {
		return nil
	}
	return t.loops[len(t.loops)-1]
}

func (t *translator) loopStatement(h *header, label string) {
	isOutermost := len(t.loops) == 0 && t.frame.caller == nil
	turns, isShort := h.turns()
	isShort = isShort && !isOutermost && !t.knows(isRolled, span(h.loop))
	fillsVectors := turns >= vectorTurns && t.only == h.loop && !t.knows(isUnrolled, span(h.loop))
	stores := t.stores
	if isShort && !fillsVectors {
		t.unroll(h, label, turns)
	} else {
		if isOutermost {
			t.outermost = h
		} else {
			t.checkInsideNest()
		}
		loop := &realLoop{key: t.key(h.loop)}
		if isShort {
			loop.short = h.loop
		}
		t.roll(h, label, loop)
	}
	t.checkBound(h, t.stores > stores)
}

func (t *translator) unroll(h *header, label string, turns int) {
	context, around := t.context, t.unrolling
	if around == nil && turns > 1 {
		t.unrolling = &unrolling{h.loop, t.size()}
	}
	t.withExit(token.BREAK, label, h.loop, func(end *exit) {
		t.sequence(0, turns, func(n int) {
			t.context = context + span(h.loop) + "@" + strconv.Itoa(n)
			t.withExit(token.CONTINUE, label, h.loop, func(*exit) { t.turn(h, t.b.Int(h.lo.Int()+int64(n)), end) })
		})
	})
	t.context, t.unrolling = context, around
}

func (t *translator) roll(h *header, label string, loop *realLoop) {
	for n, e := range t.frame.exits {
		loop.escapes = append(loop.escapes, escape{e, t.newFlag(loop.key + "escape" + strconv.Itoa(n))})
	}
	carried := t.carry(loop)
	t.withExit(token.BREAK, label, h.loop, func(end *exit) {
		t.b.For(h.name, h.lo, h.hi, 1, func(index *ir.Instr) {
			t.loops = append(t.loops, loop)
			t.startTurn(carried)
			t.withExit(token.CONTINUE, label, h.loop, func(next *exit) {
				loop.next = next
				t.turn(h, index, end)
			})
			t.endTurn(carried)
			if len(t.loops) == 1 {
				t.completeNest()
			}
			t.loops = t.loops[:len(t.loops)-1]
		})
	})
	t.endLoop(carried)
	for _, escape := range loop.escapes {
		t.branch(escape.taken.value.(scalar).Instr, func() { t.jump(escape.to) }, nil)
	}
}

// completeNest makes sure that the nest has a loop, and each of its results a Fold, though all else may have been simplified away.
func (t *translator) completeNest() {
	if t.knows(isIdle, "") {
		t.b.Emit(ir.Instr{Op: ir.Require, Attr: &ir.Attr{Fault: ir.DivideByZero}}, t.b.Bool(true))
	}
	for _, r := range t.results {
		if typ := r.fold.variable.Type; r.fold.with == ir.Invalid {
			with := ir.Or
			if typ.IsFloat() {
				with = ir.Max
			}
			r.fold.emit(t, with, t.b.Const(typ, 1, ir.Identity(with, typ)))
		}
	}
}

// turn translates the body for one value of the For's index.
func (t *translator) turn(h *header, index *ir.Instr, end *exit) {
	leave := t.visit(h.loop)
	h.start(t, index)
	only := t.only
	t.only = nil
	if len(h.body.List) == 1 {
		t.only, _ = unlabel(h.body.List[0])
	}
	if len(h.while) > 0 {
		t.branch(h.goesOn(t), nil, func() { t.jump(end) })
	}
	t.block(h.body.List)
	t.only = only
	leave()
}

// preferUnrolled notes that those of some loops that are short had better be unrolled.
func (t *translator) preferUnrolled(loops []*realLoop) {
	for _, loop := range loops {
		if loop.short != nil {
			t.learn(isUnrolled, span(loop.short))
		}
	}
}
