package main

import (
	"fmt"
	"strings"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
)

// typeComparison finds the differences between two checkpoints that their entries do
// not show, since those are only the innermost values.
type typeComparison struct {
	a, b    []container.Type
	pending []typePair
	met     map[[2]int]bool
}

// typePair is the types that one place has in both files.
type typePair struct {
	place string
	a, b  int
}

func compareTypes(a, b *dataset) *typeComparison {
	c := &typeComparison{a: a.checkpoint.Types, b: b.checkpoint.Types, met: map[[2]int]bool{}}
	c.add(".", 0, 0)
	return c
}

func (c *typeComparison) add(place string, a, b int) {
	if pair := [2]int{a, b}; !c.met[pair] {
		c.met[pair] = true
		c.pending = append(c.pending, typePair{place, a, b})
	}
}

// interfaces returns a line for each interface that holds another type in each file.
func (c *typeComparison) interfaces(inA, inB []container.Held) (lines []string) {
	unmatched := map[string][]int{}
	for _, held := range inB {
		unmatched[held.Name] = append(unmatched[held.Name], held.Type)
	}
	for _, held := range inA {
		others := unmatched[held.Name]
		if len(others) == 0 {
			continue
		}
		unmatched[held.Name] = others[1:]
		a, b := &c.a[held.Type], &c.b[others[0]]
		switch place := titleOf(held.Name); {
		case a.Name != b.Name:
			lines = append(lines, fmt.Sprintf("%s: holds a %s against a %s", place, mem.Printable(a.Name), mem.Printable(b.Name)))
		case a.Package != b.Package && a.Package != "" && b.Package != "": // version 1 has none
			lines = append(lines, fmt.Sprintf("%s: holds a %s of package %q against one of %q", place, mem.Printable(a.Name), a.Package, b.Package))
		default:
			c.add(place, held.Type, others[0])
		}
	}
	return lines
}

// containers returns a line for each place that is stored in another way in each file,
// such as a slice and an array. Pointers, the names of types and the order of fields
// do not count.
func (c *typeComparison) containers() (lines []string) {
	for len(c.pending) > 0 {
		pair := c.pending[0]
		c.pending = c.pending[1:]
		a, b := &c.a[pair.a], &c.b[pair.b]
		switch {
		case a.Kind == container.Pointer:
			c.add(pair.place, a.Elem, pair.b)
		case b.Kind == container.Pointer:
			c.add(pair.place, pair.a, b.Elem)
		case a.Kind.InVersion1() != b.Kind.InVersion1() || a.Len != b.Len:
			lines = append(lines, pair.place+": "+onlyTypesDiffer(describeType(a), describeType(b)))
		case a.Kind == container.Map:
			c.add(pair.place, a.Key, b.Key)
			c.add(pair.place, a.Elem, b.Elem)
		case a.Kind == container.Slice || a.Kind == container.Array:
			c.add(pair.place, a.Elem, b.Elem)
		case a.Kind == container.Struct:
			c.addFields(a, b)
		}
	}
	return lines
}

func (c *typeComparison) addFields(a, b *container.Type) {
	inB := make(map[string]int, len(b.Fields))
	for _, field := range b.Fields {
		inB[field.Name] = field.Type
	}
	owner := a.Name + "."
	if strings.HasPrefix(a.Name, "struct {") { // it has no name, only its definition
		owner = ""
	}
	for _, field := range a.Fields {
		if other, found := inB[field.Name]; found {
			c.add(mem.Printable(owner+field.Name), field.Type, other)
		}
	}
}

func describeType(t *container.Type) string {
	if t.Name == "" || t.Name == t.Kind.String() {
		return t.Kind.String()
	}
	return fmt.Sprintf("%s (%s)", mem.Printable(t.Name), t.Kind)
}

func onlyTypesDiffer(a, b string) string {
	return fmt.Sprintf("the values agree, but the types are %s and %s", a, b)
}
