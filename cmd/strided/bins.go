package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/strided/strided/internal/mem"
)

// bins is a selection of one or two axes, reduced to what a picture can show.
type bins struct {
	axes   []binnedAxis
	cells  []cell
	remark string // on what the values are
}

type binnedAxis struct {
	mem.Pick
	axis, bins int
}

// index returns the array's index at a place in the selection.
func (a binnedAxis) index(place float64) float64 { return float64(a.First) + place*float64(a.Step) }

// cell describes the finite values in a bin.
type cell struct {
	count          int
	mean, min, max float64
}

// largestDrawn leaves room for the arithmetic of a chart's axes.
const largestDrawn = 1e150

func (c *cell) add(x float64) {
	if !(math.Abs(x) <= largestDrawn) {
		return
	}
	if c.count++; c.count == 1 || x < c.min {
		c.min = x
	}
	if c.count == 1 || x > c.max {
		c.max = x
	}
	c.mean += x // a sum, until all are added
}

func binned(s *selection, p *progress) (*bins, error) {
	if s.array == nil || s.elem.Kind == mem.Struct || s.elem.Kind == mem.Array {
		return nil, fmt.Errorf("a %s cannot be drawn", s.typeName)
	}
	axes, extents := s.kept()
	if len(axes) != 1 && len(axes) != 2 {
		return nil, fmt.Errorf("it has extents %s, and a plot needs one or two axes; choose a slice, as in [0, :, :]", mem.List(extents))
	}
	b, cells := new(bins), 1
	for i, axis := range axes {
		b.axes = append(b.axes, binnedAxis{s.picks[axis], axis, min(extents[i], []int{1600, 560}[len(axes)-1])})
		cells *= b.axes[i].bins
	}
	b.cells = make([]cell, cells)
	parts, _ := partsOf(s.elem)
	var values, imaginary []float64
	err := s.scan(p, func(elements []byte, place []mem.Pick) {
		if values = parts[0].floats(values, elements, s.elem.Size); len(parts) == 2 {
			b.remark, imaginary = ", magnitude", parts[1].floats(imaginary, elements, s.elem.Size)
			for i, y := range imaginary {
				values[i] = math.Hypot(values[i], y)
			}
		}
		b.add(values, place, s.order)
	})
	for i, c := range b.cells {
		b.cells[i].mean /= float64(c.count)
	}
	if err == nil && !slices.ContainsFunc(b.cells, func(c cell) bool { return c.count > 0 }) {
		err = errors.New("it has no finite values to draw")
	}
	return b, err
}

// add includes the values of a box, whose place is given in the file's order of axes.
func (b *bins) add(values []float64, place []mem.Pick, order mem.Order) {
	loops := [][]int{{0}} // for the outer and the inner axis, each index's share of a cell's number
	for i, pick := range place {
		which := slices.IndexFunc(b.axes, func(a binnedAxis) bool { return a.axis == int(order[i]) })
		if which < 0 {
			continue
		}
		a, pitch, shares := b.axes[which], 1, make([]int, pick.Count)
		if which+1 < len(b.axes) {
			pitch = b.axes[1].bins
		}
		for k := range shares {
			shares[k] = int(int64(pick.First+k)*int64(a.bins)/int64(a.Count)) * pitch
		}
		loops = append(loops, shares)
	}
	outer, inner := loops[len(loops)-2], loops[len(loops)-1]
	for i, row := range outer {
		for k, col := range inner {
			b.cells[row+col].add(values[i*len(inner)+k])
		}
	}
}
