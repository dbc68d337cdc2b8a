package main

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/strided/strided/internal/format/flat"
	"github.com/strided/strided/internal/format/pipeline"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
)

// tally compares two arrays of one shape, in the order of the first.
type tally struct {
	*diffCommand
	a, b           *array
	partsA, partsB []part
	x, y           column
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
	bufferA, bufferB := flat.GetBuffer(t.a.cut().BlockBytes(0)), flat.GetBuffer(t.b.cut().BlockBytes(0))
	defer bufferA.Release()
	defer bufferB.Release()
	sameForm := slices.Equal(t.partsA, t.partsB)
	cut := pipeline.Cut{Len: t.a.shape.Len, Size: max(t.a.elem.Size, t.b.elem.Size)}
	for k := range cut.Blocks() {
		lo, hi := cut.Block(k)
		x, err := t.a.read(a, lo, hi, bufferA)
		if err != nil {
			return failed(t.A, err)
		}
		y, err := t.b.read(b, lo, hi, bufferB)
		if err != nil {
			return failed(t.B, err)
		}
		p.add(len(x))
		if !sameForm || !bytes.Equal(x, y) {
			t.block(lo, hi-lo, x, y)
		}
	}
	return nil
}

func (t *tally) block(lo, n int, x, y []byte) {
	t.differs = append(t.differs[:0], make([]bool, n)...)
	for k, p := range t.partsA {
		t.x.load(p, x, t.a.elem.Size)
		t.y.load(t.partsB[k], y, t.b.elem.Size)
		first, worst, largest := -1, -1, -1.0
		for i := range t.x.values {
			distance, agree := t.distance(i)
			if agree {
				continue
			}
			if first < 0 {
				first = i
			}
			if t.differs[i/p.count] = true; distance > largest {
				worst, largest = i, distance
			}
		}
		if first >= 0 && (t.first.a == "" || lo+first/p.count < t.first.number) {
			t.first = t.mismatch(lo, first)
		}
		if worst >= 0 && (t.worst.a == "" || largest > t.worst.distance) {
			t.worst = t.mismatch(lo, worst)
		}
	}
	for _, differs := range t.differs {
		if differs {
			t.count++
		}
	}
}

// distance compares number i of the two columns. Two NaNs agree, and the two zeros do
// with a tolerance.
func (t *tally) distance(i int) (distance float64, agree bool) {
	switch a, b := t.x.values[i], t.y.values[i]; {
	case math.IsNaN(a) || math.IsNaN(b):
		return math.Inf(1), math.IsNaN(a) && math.IsNaN(b)
	case a == 0 && b == 0:
		return 0, t.tolerant() || math.Signbit(a) == math.Signbit(b)
	case (t.x.rounded(i) || t.y.rounded(i)) && !math.IsInf(b, 0):
		difference := t.x.exact(i)
		distance, _ = difference.Abs(difference.Sub(difference, t.y.exact(i))).Float64()
		return distance, distance <= t.Atol+t.Rtol*math.Abs(b)
	default:
		return math.Abs(a - b), a == b || kernel.Close(a, b, t.Rtol, t.Atol)
	}
}

func (t *tally) mismatch(lo, i int) mismatch {
	distance, _ := t.distance(i)
	m := mismatch{lo + i/t.x.count, t.x.name, t.x.format(i), t.y.format(i), distance}
	if t.x.count > 1 {
		m.part += fmt.Sprintf("[%d]", i%t.x.count)
	}
	return m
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
