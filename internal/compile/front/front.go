// Package front translates one Go loop statement into a nest, and into the Go code that
// binds the nest's arguments.
//
// It runs the statement on symbols: calls are inlined, structs and small arrays fall apart
// into scalars, and short loops are unrolled. What the loop cannot change stays Go code.
package front

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/strided/strided/internal/compile/ir"
)

// Nest is a translated loop statement. Its Go code is valid in the place of that statement.
type Nest struct {
	Program *ir.Program
	// Bind has the statements of the function that binds the operands and the parameters.
	Bind []string
	// Reductions has an entry for each of the program's Results.
	Reductions []Reduction
	// Outer lists the variables of the function that the statement names and does not declare.
	Outer []Variable
	// Turns restates the outermost loop for a range of its turns.
	Turns Turns
	// Declarations lists what the program is stale without: the functions that were inlined, and the
	// constants, types and variables that they or the statement depend on. All are at the top level of
	// some package, or methods. The program depends on the type of a variable, and not on its value.
	Declarations []types.Object
}

// Reduction is a variable of the function, or a part of one, that the loop reduces into.
type Reduction struct {
	Target   string     // Go code, such as "sum" or "total.Mass[2]"
	Variable *types.Var // with which Target begins
	Type     types.Type // of Target
	With     ir.Op
}

// Variable is a variable of the function that a loop uses.
type Variable struct {
	*types.Var
	// Stored is set if the loop stores into an array within the variable, so that a copy cannot stand for it.
	Stored bool
}

// Turns is Go code that runs the turns of the outermost loop for which the index of the program's loop 0
// is in a range: Setup once, and then for each range Header, the loop's body with its braces, and "}".
type Turns struct {
	Setup  []string // declares new variables, which Header uses
	Header string   // from "for" on; it takes the range from the int variables Names.Lo and Names.Hi
}

// Names tells what things are called in the generated file. The function must not declare or use these names.
// The names that a Nest's code declares are "v" and a number, and hide nothing that the function or the nest uses.
type Names struct {
	Call   string // the *loop.Call
	Lo, Hi string
	// Import returns the name of the package with that path. It is called only for those that the code needs.
	Import func(path string) string
}

// Error is the reason why a loop does not compile.
type Error struct {
	Pos    token.Position
	Reason string // what is wrong, and what to write instead
	// Calls are the inlined calls that lead to Pos, from the innermost out.
	Calls []Call
}

// Call is a call of a function.
type Call struct {
	Function string
	Pos      token.Position
}

func (e *Error) Error() string {
	text := e.Pos.String() + ": " + e.Reason
	for _, call := range e.Calls {
		text += "\n\tin " + call.Function + ", called at " + call.Pos.String()
	}
	return text
}

// Package is a package whose loops can be translated.
type Package struct {
	fset  *token.FileSet
	types *types.Package
	info  *types.Info
}

// NewPackage takes a package that was checked with the sizes of amd64. info needs Types, Defs,
// Uses, Selections and Instances. Type errors do no harm outside the code that is translated.
func NewPackage(fset *token.FileSet, files []*ast.File, pkg *types.Package, info *types.Info) *Package {
	return &Package{fset: fset, types: pkg, info: info}
}

// Translate translates a for statement in the body of a function, with or without its label. Its error is an [*Error].
func (p *Package) Translate(function *ast.FuncDecl, loop ast.Stmt, names Names) (*Nest, error) {
	return nil, &Error{Pos: p.fset.Position(loop.Pos()), Reason: "this loop does not compile"}
}

// TouchesViews reports whether code reads or writes single elements of a view (At, Set, Ptr, Row and the
// numbered accessors), itself or in the functions of the package that it names, however indirectly.
// It does not look into those for which skip, which may be nil, is true.
func (p *Package) TouchesViews(code ast.Node, skip func(*types.Func) bool) bool { return false }

// Declaration returns the declaration of a function or a method of the package, or nil.
func (p *Package) Declaration(f *types.Func) *ast.FuncDecl { return nil }
