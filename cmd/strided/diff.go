package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/strided/strided/internal/mem"
)

type diffCommand struct {
	A    string  `arg:"" help:"A file, or a series for its newest step."`
	B    string  `arg:"" help:"The file to compare it with, of any format."`
	Rtol float64 `help:"Relative tolerance: numbers agree if |a-b| <= atol + rtol*|b|."`
	Atol float64 `help:"Absolute tolerance."`
}

// tolerant reports whether only values count, and not their types or labels.
func (diff *diffCommand) tolerant() bool { return diff.Rtol > 0 || diff.Atol > 0 }

func (diff *diffCommand) Run(c *console) error {
	if !(diff.Rtol >= 0 && diff.Atol >= 0) {
		return errors.New("a tolerance must be a number that is not negative")
	}
	a, err := c.open(diff.A)
	if err != nil {
		return err
	}
	defer a.Close()
	b, err := c.open(diff.B)
	if err != nil {
		return err
	}
	defer b.Close()

	progress := c.progress("comparing", totalBytes(a.items))
	defer progress.finish()
	var status exitStatus
	report := func(differences ...string) {
		for _, line := range differences {
			c.printf("%s\n", line)
			status = max(status, failure)
		}
	}
	for _, pair := range pairUp(a, b) {
		difference, err := diff.compare(pair[0], pair[1], progress)
		progress.finish()
		if err != nil {
			c.remark("%v", err)
			status = trouble
		} else if difference != "" {
			report(cmp.Or(pair[0], pair[1]).title() + ": " + difference)
		}
	}
	if a.isState && b.isState {
		types := compareTypes(a, b)
		report(types.interfaces(a.interfaces, b.interfaces)...)
		if status == 0 && !diff.tolerant() {
			report(types.containers()...)
		}
	}
	if status != 0 {
		return status
	}
	return nil
}

func totalBytes(items []*item) (total int64) {
	for _, it := range items {
		if it.array != nil {
			total += it.bytes()
		}
	}
	return total
}

// pairUp matches items by name; either of a pair may be nil. One without a name
// matches the other file's only item, unless both files are states.
func pairUp(a, b *dataset) (pairs [][2]*item) {
	single := len(a.items) == 1 && len(b.items) == 1 && (!a.isState || !b.isState)
	if single && (a.items[0].name == "" || b.items[0].name == "") {
		return [][2]*item{{a.items[0], b.items[0]}}
	}
	unmatched := map[string][]*item{}
	for _, it := range b.items {
		unmatched[it.name] = append(unmatched[it.name], it)
	}
	for _, it := range a.items {
		pair := [2]*item{it}
		if others := unmatched[it.name]; len(others) > 0 {
			pair[1], unmatched[it.name] = others[0], others[1:]
		}
		pairs = append(pairs, pair)
	}
	for _, it := range b.items {
		if slices.Contains(unmatched[it.name], it) {
			pairs = append(pairs, [2]*item{nil, it})
		}
	}
	return pairs
}

// compare says how two items differ, or returns nothing.
func (diff *diffCommand) compare(a, b *item, p *progress) (string, error) {
	switch {
	case a == nil:
		return "only in " + mem.Printable(diff.B), nil
	case b == nil:
		return "only in " + mem.Printable(diff.A), nil
	case a.err != nil && b.err != nil:
		return diff.compareUnread(a, b, "the bytes differ, and cannot be read as numbers")
	case a.err != nil:
		return "", failed(diff.A, fmt.Errorf("%s: %w", a.title(), a.err))
	case b.err != nil:
		return "", failed(diff.B, fmt.Errorf("%s: %w", b.title(), b.err))
	case a.array == nil || b.array == nil:
		return contrast(summary(a), summary(b)), nil
	}
	if difference, err := diff.compareNumbers(a, b, p); difference != "" || err != nil {
		return difference, err
	}
	if difference := compareProperties(a, b); difference != "" && !diff.tolerant() {
		return difference, nil
	}
	return diff.compareUnread(a, b, "the arrays agree, but the bytes that follow them differ")
}

// compareUnread returns the difference if the bytes that are not read as numbers differ.
func (diff *diffCommand) compareUnread(a, b *item, difference string) (string, error) {
	digestA, errA := a.digest()
	digestB, errB := b.digest()
	if err := errors.Join(failed(diff.A, errA), failed(diff.B, errB)); err != nil || digestA == digestB {
		return "", err
	}
	return difference, nil
}

func (diff *diffCommand) compareNumbers(a, b *item, p *progress) (string, error) {
	x, y := a.unfolded(), b.unfolded()
	t := tally{diffCommand: diff, a: x.array, b: y.array}
	var errA, errB error
	t.partsA, errA = partsOf(x.elem)
	t.partsB, errB = partsOf(y.elem)
	if err := errors.Join(errA, errB); err != nil {
		return "", fmt.Errorf("%s: %w", a.title(), err)
	}
	if !x.shape.SameExtents(&y.shape) || !alike(x.elem, y.elem, bothComplexOrNeither) {
		return summary(a) + " against " + summary(b), nil
	}
	if err := t.run(p); err != nil || t.count == 0 {
		return "", err
	}
	return t.String(), nil
}

// alike reports whether two element types have the same fields and array lengths, around
// numbers that match.
func alike(a, b *mem.Type, match func(a, b mem.Kind) bool) bool {
	switch {
	case a.Kind == mem.Array && b.Kind == mem.Array:
		return a.Len == b.Len && alike(a.Elem, b.Elem, match)
	case a.Kind == mem.Struct && b.Kind == mem.Struct:
		return slices.EqualFunc(a.Fields, b.Fields, func(x, y mem.Field) bool { return x.Name == y.Name && alike(x.Type, y.Type, match) })
	}
	return a.Kind.Size() > 0 && b.Kind.Size() > 0 && match(a.Number, b.Number)
}

func bothComplexOrNeither(a, b mem.Kind) bool {
	isComplex := func(kind mem.Kind) bool { return kind == mem.Complex64 || kind == mem.Complex128 }
	return isComplex(a) == isComplex(b)
}

// compareProperties says how two arrays with equal numbers differ, as far as the formats
// of both can tell: NumPy has no int, no elements that are arrays and no labels.
func compareProperties(a, b *item) string {
	own := a.entry != nil && b.entry != nil
	sameNumbers := alike(a.unfolded().elem, b.unfolded().elem, func(a, b mem.Kind) bool { return a == b })
	switch {
	case !sameNumbers || own && a.typeName != b.typeName:
		return onlyTypesDiffer(a.typeName, b.typeName)
	case own && a.shape.Label != b.shape.Label:
		return fmt.Sprintf("the values agree, but the labels are %q and %q", a.shape.Label, b.shape.Label)
	case own && a.entry.Limit != b.entry.Limit:
		return fmt.Sprintf("the values agree, but the limits are %d and %d", a.entry.Limit, b.entry.Limit)
	}
	return ""
}

func contrast(a, b string) string {
	if a == b {
		return ""
	}
	return a + " against " + b
}

func summary(it *item) string {
	if it.array == nil || it.scalar {
		return it.typeName + " " + it.text
	}
	return it.typeName + " with extents " + mem.List(it.shape.Extents())
}
