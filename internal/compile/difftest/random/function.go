// Package random writes random Go functions in the subset that the loop compiler takes.
// Each is a function of its seed alone, and its outermost loops carry no dependence unless they may stay Go.
package random

import (
	_ "embed"
	"fmt"
	"go/format"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/strided/strided/internal/compile/difftest"
)

// Common is a file that all the functions need.
//
//go:embed common.go.txt
var Common string

// Function is a file of package main with a marked function.
type Function struct {
	File, Text string

	name string
	spec difftest.Spec
}

// writer is at work on one function.
type writer struct {
	*rand.Rand
	scope
	sizes   []size
	name    string
	packed  bool     // the arguments are fields of the receiver
	palette []string // the types that it prefers
	spec    difftest.Spec
	args    []variable
	views   []*view // that may be read at any index
	stored  []*view // by the nest in hand
	results []reduction
	helpers []string
	names   int
	fuel    int // statements that may still be written
}

// variable is an argument or a local.
type variable struct{ name, typ string }

// New returns the function for a seed.
func New(seed uint64) *Function {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 0)), name: fmt.Sprint("f", seed), spec: difftest.Spec{Seed: seed}}
	w.packed = w.chance(4)
	for range 1 + w.IntN(3) {
		w.palette = append(w.palette, w.oneOf("float64", "float64", "float32", w.oneOf(integers...), w.oneOf(integers...)))
	}
	body := w.nests()
	source, err := format.Source([]byte(w.declaration(body) + strings.Join(w.helpers, "")))
	if err != nil {
		panic(fmt.Sprintf("seed %d: %v\n%s", seed, err, body))
	}
	w.spec.Source = string(source)
	imports := ""
	for mention, path := range map[string]string{"math.": "math", "strided.": "github.com/strided/strided"} {
		if strings.Contains(w.spec.Source, mention) {
			imports += fmt.Sprintf("%q;", path)
		}
	}
	return &Function{
		File: w.name + ".go",
		Text: fmt.Sprintf("package main\n\nimport (%s)\n\n%s\n%s", imports, source, w.callers()),
		name: w.name,
		spec: w.spec,
	}
}

func (w *writer) declaration(body string) string {
	var results []variable
	start := ""
	for _, r := range w.results {
		results = append(results, r.variable)
		start += fmt.Sprintf("%s = %d\n", r.name, w.IntN(4))
	}
	rest := fmt.Sprintf("(%s) {\n%s%sreturn\n}\n", declare(results, ", "), start, body)
	if w.packed {
		return fmt.Sprintf("type %sArgs struct {\n%s\n}\n\n//strided:compile\nfunc (g *%[1]sArgs) %[1]s() %[3]s", w.name, declare(w.args, "\n"), rest)
	}
	return fmt.Sprintf("//strided:compile\nfunc %s(%s) %s", w.name, declare(w.args, ", "), rest)
}

// callers returns the declaration of a function that gives the plain or the Fast form, with its arguments in a list.
func (w *writer) callers() string {
	if !w.packed {
		return fmt.Sprintf("func %sForms() (plain, fast any) { return %[1]s, %[1]sFast }\n", w.name)
	}
	var types []string
	call := fmt.Sprintf("(&%sArgs{%s}).%[1]s", w.name, list(w.args))
	for _, r := range w.results {
		types = append(types, r.typ)
		call = "return " + strings.TrimPrefix(call, "return ")
	}
	head := fmt.Sprintf("func(%s) (%s)", declare(w.args, ", "), strings.Join(types, ", "))
	return fmt.Sprintf("func %sForms() (plain, fast any) {\n\treturn %s { %s() },\n\t\t%[2]s { %[3]sFast() }\n}\n", w.name, head, call)
}

// Main returns the file with the main function of a batch.
func Main(batch []*Function) string {
	var text strings.Builder
	text.WriteString(`package main

import "github.com/strided/strided/internal/compile/difftest"

func main() {
	var cases []difftest.Case
	var plain, fast any
`)
	for _, f := range batch {
		fmt.Fprintf(&text, "\tplain, fast = %sForms()\n", f.name)
		fmt.Fprintf(&text, "\tcases = append(cases, difftest.Case{Plain: plain, Fast: fast, Spec: %#v})\n", f.spec)
	}
	text.WriteString("\tdifftest.Main(cases, []difftest.Element{\n")
	for _, element := range slices.Concat(scalars, composites) {
		fmt.Fprintf(&text, "\t\tdifftest.ElementOf[%s](),\n", element)
	}
	return text.String() + "\t})\n}\n"
}

func declare(variables []variable, separator string) string {
	var parts []string
	for _, v := range variables {
		parts = append(parts, v.name+" "+v.typ)
	}
	return strings.Join(parts, separator)
}

func list(variables []variable) string {
	var names []string
	for _, v := range variables {
		names = append(names, v.name)
	}
	return strings.Join(names, ", ")
}

func (w *writer) chance(oneIn int) bool { return w.IntN(oneIn) == 0 }

func (w *writer) oneOf(options ...string) string { return pick(w, options) }

func pick[T any](w *writer, options []T) T { return options[w.IntN(len(options))] }

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(x T) bool { return !keep(x) })
}

func (w *writer) newName(stem string) string {
	w.names++
	return fmt.Sprint(stem, w.names)
}

// newArg adds an argument, and returns how the function names it.
func (w *writer) newArg(stem, typ string, arg difftest.Arg) string {
	arg.Name = w.newName(stem)
	w.spec.Args = append(w.spec.Args, arg)
	w.args = append(w.args, variable{arg.Name, typ})
	if w.packed {
		return "g." + arg.Name
	}
	return arg.Name
}

// newChoice adds an int argument that is from 0 to below n.
func (w *writer) newChoice(n int) string {
	return w.newArg("c", "int", difftest.Arg{Role: difftest.Index, Limit: difftest.Extent{Plus: n}})
}
