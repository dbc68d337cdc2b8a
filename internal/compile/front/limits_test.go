package front

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/ir"
)

// translateSource translates the last loop of the first function of a file without imports. Type errors are let through.
func translateSource(t *testing.T, source string) (*Nest, error) {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", "package p\n"+source, 0)
	require.NoError(t, err)
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Instances: map[*ast.Ident]types.Instance{},
	}
	config := types.Config{Sizes: Sizes, Error: func(error) {}}
	pkg, _ := config.Check("p", fset, []*ast.File{file}, info)
	function := file.Decls[0].(*ast.FuncDecl)
	return NewPackage(fset, []*ast.File{file}, pkg, info).Translate(function, nil, lastLoop(function), Names{"call", "lo", "hi", path.Base})
}

// chain returns a loop that calls f0, which has the body for 1, and so on to the function with the given number.
func chain(depth int, body string) string {
	source := "func marked(s []int) { for i := range s { s[i] = f0(s[i]) } }\n"
	for n := range depth {
		source += fmt.Sprintf("func f%d(x int) int { return %s }\n", n, strings.ReplaceAll(body, "f", fmt.Sprint("f", n+1)))
	}
	return source + fmt.Sprintf("func f%d(x int) int { return x }\n", depth)
}

func TestCallsNestToALimit(t *testing.T) {
	_, err := translateSource(t, chain(maxCallDepth-1, "f(x)"))
	require.NoError(t, err)
	_, err = translateSource(t, chain(maxCallDepth, "f(x)"))
	assert.ErrorContains(t, err, "calls are nested more than 40 deep")
}

func TestInliningStopsThoughItMakesNoInstructions(t *testing.T) {
	if testing.Short() {
		t.Skip("visits many nodes")
	}
	_, err := translateSource(t, chain(35, "f(f(x))"))
	assert.ErrorContains(t, err, "the loop grows past")
}

func TestWhichLoopsAreUnrolled(t *testing.T) {
	for body, loops := range map[string]int{
		"for j := range 7 { s[j] = i }":                                               1,
		"for j := range 8 { s[j] = i }":                                               2,
		"for j := range 8 { sum += s[j] }":                                            1,
		"for j := range 32 { s[j] = i }; s[i] = 0":                                    1,
		"for j := range 33 { s[j] = i }; s[i] = 0":                                    2,
		"for j := i - 2; j <= i+2; j++ { s[j] = i }":                                  1,
		"for j := range 30 { for k := range 30 { sum += s[i+j*k] * s[k] * s[k-i] } }": 2,
	} {
		nest, err := translateSource(t, "func marked(s []int) (sum int) { for i := range 3 { "+body+" }; return sum }")
		require.NoError(t, err, body)
		assert.Len(t, nest.Program.Loops(), loops, body)
	}
}

func TestFoldsAreUsedWhereverALoopOnlyReduces(t *testing.T) {
	nest, err := translateSource(t, `func marked(s []int, n int) {
		for i := range n {
			running := 0
			for j := range n {
				for k := range n {
					running += s[k]
				}
				s[j] = running
			}
		}
	}`)
	require.NoError(t, err)
	var ops []ir.Op
	for in := range ir.All(nest.Program.Loops()[2].Body) {
		ops = append(ops, in.Op)
	}
	assert.Equal(t, []ir.Op{ir.Load, ir.Fold}, ops)
}

func TestTypeErrorsAreErrors(t *testing.T) {
	for _, body := range []string{"s[i] = missing", "s[i] = f()", "s[i] = f(1, 2).x", "a, b := f(i)", "s[i].x++", "missing.Set(i)", "s[i] = int()"} {
		_, err := translateSource(t, "func marked(s []int) { for i := range s { "+body+" } }\nfunc f(x int) int { return x }")
		var refusal *Error
		assert.ErrorAs(t, err, &refusal, body)
	}
}
