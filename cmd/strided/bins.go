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

func (c *cell) add(x float64) {
	if !(math.Abs(x) <= math.MaxFloat64) {
		return
	}
	if c.count++; c.count == 1 || x < c.min {
		c.min = x
	}
	if c.count == 1 || x > c.max {
		c.max = x
	}
	c.mean = blend(c.mean, x, 1/float64(c.count))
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
	var values, imaginary column
	err := s.scan(p, func(elements []byte, place []mem.Pick) {
		if values.load(parts[0], elements, s.elem.Size); len(parts) == 2 {
			b.remark = ", magnitude"
			imaginary.load(parts[1], elements, s.elem.Size)
			for i, y := range imaginary.values {
				values.values[i] = math.Hypot(values.values[i], y)
			}
		}
		b.add(values.values, place, s.order)
	})
	if err != nil {
		return nil, err
	}
	return b, b.finish()
}

// finish remarks on values that are not drawn, and scales those that would be too
// large or small for the arithmetic of a chart.
func (b *bins) finish() error {
	total, finite, largest := 1, 0, 0.0
	for _, a := range b.axes {
		total *= a.Count
	}
	for _, c := range b.cells {
		finite, largest = finite+c.count, max(largest, -c.min, c.max)
	}
	if finite == 0 {
		return errors.New("it has no finite values to draw")
	}
	if finite < total {
		b.remark += fmt.Sprintf(", without %d NaN or infinite", total-finite)
	}
	if largest > 1e100 || largest < 1e-100 && largest > 0 {
		unit := math.Pow10(int(math.Log10(largest)))
		b.remark += fmt.Sprintf(", in units of %.0e", unit)
		for i, c := range b.cells {
			b.cells[i] = cell{c.count, c.mean / unit, c.min / unit, c.max / unit}
		}
	}
	return nil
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
