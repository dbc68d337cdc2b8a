package front

import (
	"fmt"
	"go/types"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/strided/strided/internal/compile/ir"
)

// term is Go code that can be evaluated before the loop. Equal terms are one, in all passes.
type term struct {
	// format is for fmt.Sprintf with the code of args. In it, $len stands for a
	// predeclared name, and ${math} for the name of a package.
	format string
	basic  *types.Basic // the type of a scalar value; nil for anything else, and for a literal
	loose  bool         // it needs parentheses as an operand
	risky  bool         // its own step may panic
	named  bool         // it must be in a variable, or Go would evaluate it as a constant

	args []*term
	key  string
	name string // for people
}

// selectFormat is that of a term that needs an if statement.
const selectFormat = "if %s then %s else %s"

var marks = regexp.MustCompile(`\$\{[^}]*\}|\$\w+`)

func (j *job) intern(like term, args ...*term) *term {
	identity := fmt.Sprint(like.format, like.basic, like.risky, like.named)
	for _, arg := range args {
		identity += " " + arg.key
	}
	if j.terms[identity] == nil {
		like.args, like.key = args, "#"+strconv.Itoa(len(j.terms))
		name := []rune(like.text(func(arg *term) string { return arg.name }, path.Base, path.Base))
		const longest = 60
		if len(name) > longest {
			name = append(name[:longest], '…')
		}
		like.name = string(name)
		j.terms[identity] = &like
	}
	return j.terms[identity]
}

// text fills in the format.
func (x *term) text(arg func(*term) string, pkg, predeclared func(string) string) string {
	format := marks.ReplaceAllStringFunc(x.format, func(mark string) string {
		if mark[1] == '{' {
			return pkg(mark[2 : len(mark)-1])
		}
		return predeclared(mark[1:])
	})
	args := make([]any, len(x.args))
	for i, a := range x.args {
		code := arg(a)
		if x.loose && a.loose && strings.ContainsAny(code, " -^") {
			code = "(" + code + ")"
		}
		args[i] = code
	}
	return fmt.Sprintf(format, args...)
}

// mayPanic reports whether a term may panic, once the scalars in it are known.
func (x *term) mayPanic() bool {
	for _, arg := range x.args {
		if arg.basic == nil && arg.mayPanic() {
			return true
		}
	}
	return x.risky
}

// as returns a scalar converted to a type, unless it has that or is a literal.
func (j *job) as(x *term, basic *types.Basic) *term {
	if x.basic == nil || x.basic.Kind() == basic.Kind() {
		return x
	}
	return j.converted(x, basic)
}

func (j *job) converted(x *term, basic *types.Basic) *term {
	return j.intern(term{format: "$" + basic.Name() + "(%s)", basic: basic}, x)
}

func basicOf(typ ir.Type) *types.Basic {
	return types.Universe.Lookup(typ.String()).Type().(*types.Basic)
}

func placeholders(n int) string { return strings.TrimSuffix(strings.Repeat("%s, ", n), ", ") }
