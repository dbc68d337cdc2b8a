package front

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// script turns terms into Go statements. It computes each scalar once, and where its guard holds.
type script struct {
	t     *translator
	steps []step
	terms []*term // all that the steps need, in order
	uses  map[*term]int
	// under has for each term the guards under which it is evaluated.
	under map[*term][]guard

	variables map[*term]string
	lines     []string
}

// step is a statement, and perhaps another for where its guard does not hold.
type step struct {
	guard     guard
	do, other *term
}

func (t *translator) newScript() *script {
	return &script{t: t, uses: map[*term]int{}, under: map[*term][]guard{}, variables: map[*term]string{}}
}

func (s *script) add(g guard, do, other *term) {
	s.steps = append(s.steps, step{g, do, other})
	s.needGuard(g)
	s.need(do, g)
}

func (s *script) needGuard(g guard) {
	for _, condition := range g {
		s.need(condition, nil)
	}
}

func (s *script) need(x *term, g guard) {
	s.uses[x]++
	if s.uses[x] == 1 {
		s.terms = append(s.terms, x)
	}
	if x.basic != nil {
		if s.uses[x] > 1 {
			return
		}
		g = s.t.guards[x]
		s.needGuard(g)
	}
	s.under[x] = append(s.under[x], g)
	for _, arg := range x.args {
		s.need(arg, g)
	}
}

// evaluates reports whether the steps evaluate a term wherever the plain loop may.
func (s *script) evaluates(x *term) bool {
	return slices.ContainsFunc(s.under[x], func(g guard) bool { return len(g.common(s.t.guards[x])) == len(g) })
}

func (s *script) write() []string {
	for _, step := range s.steps {
		line := s.code(step.do)
		if len(step.guard) > 0 {
			line = fmt.Sprintf("if %s { %s }", s.condition(step.guard), line)
			if step.other != nil {
				line += " else { " + s.code(step.other) + " }"
			}
		}
		s.lines = append(s.lines, line)
	}
	return s.lines
}

func (s *script) condition(g guard) string {
	conditions := make([]string, len(g))
	for i, x := range g {
		conditions[i] = s.code(x)
		if len(g) > 1 && strings.Contains(conditions[i], "||") {
			conditions[i] = "(" + conditions[i] + ")"
		}
	}
	return strings.Join(conditions, " && ")
}

// code returns an expression for a term, after writing the statements that it needs.
func (s *script) code(x *term) string {
	if s.variables[x] != "" {
		return s.variables[x]
	}
	if x.format == selectFormat {
		return s.conditional(x, s.code(x.args[0]), s.code(x.args[1]), " = "+s.code(x.args[2]))
	}
	text := x.text(s.code, s.t.names.Import, s.t.predeclared)
	switch g := s.t.guards[x]; {
	case x.basic == nil:
	case len(g) > 0:
		return s.conditional(x, s.condition(g), text, "")
	case x.named || s.uses[x] > 1 && x.format != "%s":
		s.variables[x] = s.t.newName()
		s.lines = append(s.lines, s.variables[x]+" := "+text)
		return s.variables[x]
	}
	return text
}

// conditional declares a variable for x, and assigns text to it under a condition.
func (s *script) conditional(x *term, condition, text, initial string) string {
	name := s.t.newName()
	s.variables[x] = name
	s.lines = append(s.lines,
		"var "+name+" "+s.t.predeclared(x.basic.Name())+initial,
		"if "+condition+" { "+name+" = "+text+" }")
	return name
}

// predeclared returns a name of Go's own, and refuses it if the function hides that.
func (t *translator) predeclared(name string) string {
	t.checkVisible(types.Universe.Lookup(name))
	return name
}

// newName returns a name for a variable that hides nothing.
func (t *translator) newName() string {
	for {
		t.namesMade++
		name := "v" + strconv.Itoa(t.namesMade)
		if !t.isTaken(name) {
			return name
		}
	}
}

// isTaken reports whether the function has a name in it, or the package declares that.
func (t *translator) isTaken(name string) bool {
	return t.survey.names[name] || t.types.Scope().Lookup(name) != nil
}
