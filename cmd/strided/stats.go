package main

import (
	"math"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/mem"
)

// statistics describes the finite numbers of one name.
type statistics struct {
	count, nans, infinities int
	mean, squares           float64 // the sum of squared deviations
	min, max                extreme
}

// extreme is a number, with the bytes that give it exactly.
type extreme struct {
	value float64
	part  part
	bytes []byte
}

func printStats(c *console, s *selection) error {
	parts, err := partsOf(s.elem)
	if err != nil {
		return err
	}
	var names []string
	all := map[string]*statistics{}
	for _, p := range parts {
		if all[p.name] == nil {
			names, all[p.name] = append(names, p.name), new(statistics)
		}
	}
	progress := c.progress("reading", s.bytes())
	var values []float64
	err = s.scan(progress, func(elements []byte, _ []mem.Pick) {
		for _, p := range parts {
			values = p.floats(values, elements, s.elem.Size)
			all[p.name].add(p, values, elements)
		}
	})
	if progress.finish(); err != nil {
		return err
	}
	for _, name := range names {
		c.printf("%s%s: ", s.title, name)
		all[name].print(c)
	}
	return nil
}

// add includes the values of a part of some elements, and overwrites them.
func (s *statistics) add(p part, values []float64, elements []byte) {
	size, finite := len(elements)/len(values), values[:0]
	for i, x := range values {
		switch {
		case math.IsNaN(x):
			s.nans++
		case math.IsInf(x, 0):
			s.infinities++
		default:
			if first := s.count+len(finite) == 0; first || x < s.min.value || x > s.max.value || p.wide() {
				s.min.consider(x, p, elements[i*size:], first, -1)
				s.max.consider(x, p, elements[i*size:], first, +1)
			}
			finite = append(finite, x)
		}
	}
	if len(finite) == 0 {
		return
	}
	// Chan's rule joins the mean and squares of this block with those so far.
	v := strided.Of(finite)
	mean := strided.Mean(v)
	strided.Sub(v, v, strided.Of([]float64{mean}).Broadcast(len(finite)))
	before, added, shift := float64(s.count), float64(len(finite)), mean-s.mean
	s.count += len(finite)
	if s.squares += strided.Dot(v, v); before > 0 {
		s.squares += shift * shift * before * added / (before + added)
	}
	s.mean += shift * (added / (before + added))
}

func (e *extreme) consider(x float64, p part, element []byte, first bool, direction int) {
	own := part{kind: p.kind}
	beyond := (x-e.value)*float64(direction) > 0
	if !first && x == e.value && p.wide() {
		beyond = (p.rank(element) > own.rank(e.bytes)) == (direction > 0)
	}
	if first || beyond {
		e.value, e.part, e.bytes = x, own, append(e.bytes[:0], element[p.offset:][:p.kind.Size()]...)
	}
}

func (s *statistics) print(c *console) {
	c.printf("count %d", s.count+s.nans+s.infinities)
	if s.count > 0 {
		c.printf(", min %s, max %s, mean %.12g, std %.12g", s.min.part.format(s.min.bytes), s.max.part.format(s.max.bytes), s.mean, math.Sqrt(s.squares/float64(s.count)))
	}
	if s.nans+s.infinities > 0 {
		c.printf(" (without %d NaN and %d infinite)", s.nans, s.infinities)
	}
	c.printf("\n")
}
