package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/strided/strided/internal/flat"
	"github.com/strided/strided/internal/kernel"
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
	a, err := openDataset(diff.A)
	if err != nil {
		return err
	}
	defer a.Close()
	b, err := openDataset(diff.B)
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
	if !x.shape.SameExtents(&y.shape) || !slices.EqualFunc(t.partsA, t.partsB, func(p, q part) bool { return p.name == q.name }) {
		return fmt.Sprintf("%s: %s against %s", title, summary(a), summary(b)), nil
	}
	if err := t.run(p); err != nil {
		return "", err
	}
	switch sameType := slices.Equal(t.partsA, t.partsB); {
	case sameType && t.count == 0:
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

// tally compares two arrays of one shape, in the order of the first.
type tally struct {
	*diffCommand
	a, b           *array
	partsA, partsB []part
	xs, ys         []float64
	differs        []bool // of each element in a block

	count        int
	first, worst mismatch
}

type mismatch struct {
	number   int
	part     string
	a, b     string
	distance float64
}

func (t *tally) run(p *progress) error {
	a, err := t.a.open()
	if err != nil {
		return failed(t.A, err)
	}
	defer a.Close()
	b, err := t.b.inOrder(t.a.order, "", p)
	if err != nil {
		return failed(t.B, err)
	}
	defer b.Close()
	bufferA, bufferB := flat.GetBuffer(), flat.GetBuffer()
	defer bufferA.Release()
	defer bufferB.Release()
	sizeA, sizeB, alike := t.a.elem.Size, t.b.elem.Size, slices.Equal(t.partsA, t.partsB)
	for lo, step := 0, flat.BlockLen(max(sizeA, sizeB)); lo < t.a.shape.Len; lo += step {
		n := min(step, t.a.shape.Len-lo)
		x, y := bufferA.Hold(n*sizeA), bufferB.Hold(n*sizeB)
		if _, err := a.ReadAt(x, int64(lo)*int64(sizeA)); err != nil {
			return failed(t.A, err)
		}
		if _, err := b.ReadAt(y, int64(lo)*int64(sizeB)); err != nil {
			return failed(t.B, err)
		}
		if p.add(len(x)); !alike || !bytes.Equal(x, y) {
			t.block(lo, n, x, y)
		}
	}
	return nil
}

func (t *tally) block(lo, n int, x, y []byte) {
	t.differs = append(t.differs[:0], make([]bool, n)...)
	sizeA, sizeB := t.a.elem.Size, t.b.elem.Size
	for k, p := range t.partsA {
		q := t.partsB[k]
		t.xs, t.ys = p.floats(t.xs, x, sizeA), q.floats(t.ys, y, sizeB)
		exact := p.wide() && p.kind == q.kind
		first, worst, largest := -1, -1, -1.0
		for i, a := range t.xs {
			b := t.ys[i]
			distance, agree := math.Abs(a-b), a == b || math.IsNaN(a) && math.IsNaN(b)
			if exact {
				u, v := p.rank(x[i*sizeA:]), q.rank(y[i*sizeB:])
				distance = float64(max(u, v) - min(u, v))
				agree = distance <= t.Atol+t.Rtol*math.Abs(b)
			} else if !agree {
				agree = kernel.Close(a, b, t.Rtol, t.Atol)
			}
			if agree {
				continue
			}
			if math.IsNaN(distance) {
				distance = math.Inf(1)
			}
			if first < 0 {
				first = i
			}
			if t.differs[i] = true; distance > largest {
				worst, largest = i, distance
			}
		}
		at := func(i int) mismatch {
			return mismatch{lo + i, p.name, p.format(x[i*sizeA:]), q.format(y[i*sizeB:]), largest}
		}
		if first >= 0 && (t.first.a == "" || lo+first < t.first.number) {
			t.first = at(first)
		}
		if worst >= 0 && (t.worst.a == "" || largest > t.worst.distance) {
			t.worst = at(worst)
		}
	}
	for _, differs := range t.differs {
		if differs {
			t.count++
		}
	}
}

func (t *tally) String() string {
	if t.a.shape.Rank == 0 && len(t.partsA) == 1 {
		return fmt.Sprintf("%s against %s, a difference of %.6g", t.worst.a, t.worst.b, t.worst.distance)
	}
	place := func(m mismatch) string {
		index := make([]int, t.a.shape.Rank)
		for _, axis := range slices.Backward(t.a.order[:len(index)]) {
			index[axis], m.number = m.number%t.a.shape.Extent[axis], m.number/t.a.shape.Extent[axis]
		}
		return fmt.Sprintf("%s%s (%s against %s)", mem.List(index), m.part, m.a, m.b)
	}
	return fmt.Sprintf("%d of %d elements differ; first at %s; most, by %.6g, at %s", t.count, t.a.shape.Len, place(t.first), t.worst.distance, place(t.worst))
}
