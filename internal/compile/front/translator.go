package front

import (
	"fmt"
	"go/ast"
	"go/token"

	"github.com/strided/strided/internal/compile/ir"
)

// The limits.
const (
	maxInstructions = 20_000
	maxUnrolled     = 4_000 // instructions that one loop may unroll to
	maxTurns        = 32    // of a loop that is unrolled
	vectorTurns     = 8     // a loop with this many turns is worth keeping for its own vectors
	maxScalars      = 128   // in an array that falls apart
	maxCallDepth    = 40
	maxCopiedBytes  = 2048 // of what a call copies, so that it may stay on the stack
	// nodesPerInstruction converts syntax that was visited to instructions, so that the limits
	// also hold for code that folds to constants.
	nodesPerInstruction = 32
)

// job is the translation of one statement.
//
// How to translate an early part of a loop can depend on a later one: a variable is no constant
// if the next turn finds it changed. So a job makes passes. Each assumes the best of all that is
// not yet known, and notes the facts that prove it wrong. The first pass to learn nothing is right.
type job struct {
	*Package
	function *ast.FuncDecl
	instance TypeArgs // of the function
	loop     ast.Stmt
	names    Names
	survey   survey
	terms    map[string]*term

	facts
}

// translator is one pass.
type translator struct {
	*job
	learnt []fact     // in this pass
	b      ir.Builder // its Pos is where the pass is
	nodes  int        // visited so far

	frame   *frame
	context string // the calls and the unrolled turns that are under way; part of every key

	flow
	nesting
	locals
	arguments
}

func (j *job) translate() (*Nest, error) {
	for {
		t := &translator{job: j, frame: newFrame(nil, j.instance), nesting: newNesting(), locals: newLocals(), arguments: newArguments()}
		nest, err := t.pass()
		if len(t.learnt) == 0 {
			return nest, err
		}
		j.remember(t.learnt)
	}
}

// pass turns the panics with which it ends early into errors.
func (t *translator) pass() (nest *Nest, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			err = cause
		default:
			err = t.errorf("the generator failed on this code (%v); if the package builds, please report that", cause)
		}
	}()
	t.statement(t.loop)
	t.b.Pos = int(t.loop.Pos())
	return t.finish(), nil
}

// key returns a name for this visit to a node, which is the same in every pass.
func (t *translator) key(node ast.Node) string { return t.context + span(node) }

// span returns a name for all visits to a node.
func span(node ast.Node) string { return fmt.Sprintf("/%d-%d", node.Pos(), node.End()) }

// visit moves to a node, and returns a function that moves back.
func (t *translator) visit(node ast.Node) (leave func()) {
	before := t.b.Pos
	t.b.Pos = int(node.Pos())
	t.nodes++
	t.checkSize()
	return func() { t.b.Pos = before }
}

// size measures what the pass has done so far, in instructions.
func (t *translator) size() int { return max(t.b.Values, t.nodes/nodesPerInstruction) }

func (t *translator) checkSize() {
	tooLarge := t.size() > maxInstructions
	if u := t.unrolling; u != nil && (tooLarge || t.size()-u.sizeBefore > maxUnrolled) {
		t.learn(isRolled, span(u.loop))
		tooLarge = true
	}
	if tooLarge {
		t.refuse("the loop grows past %d instructions when its calls are inlined; split it into several loops", maxInstructions)
	}
}

// errorf returns an error at the present position.
func (t *translator) errorf(format string, args ...any) *Error {
	return t.errorAt(t.here(), format, args...)
}

// site is a position, and the calls that lead there.
type site struct {
	pos   token.Pos
	frame *frame
}

func (t *translator) here() site { return site{token.Pos(t.b.Pos), t.frame} }

func (t *translator) errorAt(at site, format string, args ...any) *Error {
	err := &Error{Pos: t.fset.Position(at.pos), Reason: fmt.Sprintf(format, args...)}
	for f := at.frame; f.caller != nil; f = f.caller {
		err.Calls = append(err.Calls, Call{Function: f.callee.name(), Pos: t.fset.Position(f.calledAt)})
	}
	return err
}

// refuse ends the pass. If short loops were left rolled, another pass tries with constants for their indices.
func (t *translator) refuse(format string, args ...any) {
	if len(t.learnt) == 0 {
		t.preferUnrolled(t.loops)
	}
	panic(t.errorf(format, args...))
}

func (t *translator) refuseAt(node ast.Node, format string, args ...any) {
	t.b.Pos = int(node.Pos())
	t.refuse(format, args...)
}
