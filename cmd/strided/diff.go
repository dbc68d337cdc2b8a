package main

import (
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
	for _, pair := range pairUp(a, b) {
		difference, err := diff.compare(pair[0], pair[1], progress)
		if progress.finish(); err != nil {
			c.remark("%v", err)
			status = trouble
		} else if difference != "" {
			c.printf("%s\n", difference)
			status = max(status, failure)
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
// matches the other file's only item.
func pairUp(a, b *dataset) (pairs [][2]*item) {
	if len(a.items) == 1 && len(b.items) == 1 && (a.items[0].name == "" || b.items[0].name == "") {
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

// compare returns a line that says how two items differ, or nothing.
func (diff *diffCommand) compare(a, b *item, p *progress) (string, error) {
	switch {
	case a == nil:
		return b.title() + ": only in " + mem.Printable(diff.B), nil
	case b == nil:
		return a.title() + ": only in " + mem.Printable(diff.A), nil
	case a.err != nil && b.err != nil && a.checksum != nil && b.checksum != nil:
		sumA, errA := a.checksum(p)
		sumB, errB := b.checksum(p)
		if err := errors.Join(failed(diff.A, errA), failed(diff.B, errB)); err != nil || sumA == sumB {
			return "", err
		}
		return a.title() + ": the bytes differ, and cannot be read as numbers", nil
	case a.err != nil:
		return "", failed(diff.A, fmt.Errorf("%s: %w", a.title(), a.err))
	case b.err != nil:
		return "", failed(diff.B, fmt.Errorf("%s: %w", b.title(), b.err))
	case a.array == nil || b.array == nil:
		if summary(a) == summary(b) {
			return "", nil
		}
		return fmt.Sprintf("%s: %s against %s", a.title(), summary(a), summary(b)), nil
	}
	title, x, y := a.title(), a.unfolded(), b.unfolded()
	t := tally{diffCommand: diff, a: x.array, b: y.array}
	var errA, errB error
	t.partsA, errA = partsOf(x.elem)
	t.partsB, errB = partsOf(y.elem)
	if err := errors.Join(errA, errB); err != nil {
		return "", fmt.Errorf("%s: %w", title, err)
	}
	if !x.shape.SameExtents(&y.shape) || !slices.EqualFunc(t.partsA, t.partsB, func(p, q part) bool { return p.name == q.name && p.count == q.count }) {
		return fmt.Sprintf("%s: %s against %s", title, summary(a), summary(b)), nil
	}
	if err := t.run(p); err != nil {
		return "", err
	}
	switch tolerant := diff.Rtol > 0 || diff.Atol > 0; {
	case t.count == 0 && (tolerant || slices.Equal(t.partsA, t.partsB)):
		return "", nil
	case t.count == 0:
		return fmt.Sprintf("%s: the values agree, but the types are %s and %s", title, a.typeName, b.typeName), nil
	}
	return title + ": " + t.String(), nil
}

func summary(it *item) string {
	if it.array == nil || it.scalar {
		return it.typeName + " " + it.text
	}
	return it.typeName + " with extents " + mem.List(it.shape.Extents())
}
