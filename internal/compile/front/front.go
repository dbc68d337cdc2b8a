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
	// Stored lists the variables of the function that hold an array which the loop stores into.
	Stored []*types.Var
	// Snapshots lists the function's pointers for which the loop would do the same with pointers to copies, and those are small.
	Snapshots []*types.Var
	// Turns restates the outermost loop for a range of its turns.
	Turns Turns
}

// Reduction is a variable of the function, or a part of one, that the loop reduces into.
type Reduction struct {
	Target   string     // Go code, such as "sum" or "total.Mass[2]"
	Variable *types.Var // with which Target begins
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
	fset      *token.FileSet
	types     *types.Package
	info      *types.Info
	functions map[*types.Func]*ast.FuncDecl // that have a body
}

// NewPackage takes a package that was checked with [Sizes]. info needs Types, Defs,
// Uses, Selections and Instances. Type errors do no harm outside the code that is translated.
func NewPackage(fset *token.FileSet, files []*ast.File, pkg *types.Package, info *types.Info) *Package {
	p := &Package{fset: fset, types: pkg, info: info, functions: map[*types.Func]*ast.FuncDecl{}}
	for _, file := range files {
		for _, declaration := range file.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			if !ok || function.Body == nil {
				continue
			}
			if object, ok := info.Defs[function.Name].(*types.Func); ok {
				p.functions[object] = function
			}
		}
	}
	return p
}

// TypeArgs has the types that stand for type parameters.
type TypeArgs map[*types.TypeParam]types.Type

// Translate translates a for statement in the body of a function, with its label if it has one. Its error is an [*Error].
//
// A generic function needs number types for the type parameters that the loop depends on.
// The nest is then right for those, and its Go code compiles for any number types.
func (p *Package) Translate(function *ast.FuncDecl, typeArgs TypeArgs, loop ast.Stmt, names Names) (*Nest, error) {
	j := &job{Package: p, function: function, instance: typeArgs, loop: loop, names: names, terms: map[string]*term{}, facts: newFacts()}
	j.takeSurvey()
	return j.translate()
}
