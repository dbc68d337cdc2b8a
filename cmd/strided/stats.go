package main

import (
	"math"
	"math/big"
	"strings"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/mem"
)

// statistics describes the finite numbers of one part.
type statistics struct {
	count, nans, infinities int
	mean, deviation         float64
	extremes                [2]extreme // the smallest and the largest
}

type extreme struct {
	value *big.Float
	text  string
}

func printStats(c *console, s *selection) error {
	parts, err := partsOf(s.elem)
	if err != nil {
		return err
	}
	all, progress := make([]statistics, len(parts)), c.progress("reading", s.bytes())
	var numbers column
	err = s.scan(progress, func(elements []byte, _ []mem.Pick) {
		for i, p := range parts {
			numbers.load(p, elements, s.elem.Size)
			all[i].add(&numbers)
		}
	})
	if progress.finish(); err != nil {
		return err
	}
	for i, p := range parts {
		if title := strings.TrimPrefix(s.title, ".") + p.name; title != "" {
			c.printf("%s: ", title)
		}
		all[i].print(c)
	}
	return nil
}

// add includes a column, and overwrites its values.
func (s *statistics) add(c *column) {
	low, high := -1, -1
	for i, x := range c.values {
		switch {
		case math.IsNaN(x):
			s.nans++
		case math.IsInf(x, 0):
			s.infinities++
		case low < 0:
			low, high = i, i
		case x < c.values[low] || x == c.values[low] && c.rounded(i) && c.exact(i).Cmp(c.exact(low)) < 0:
			low = i
		case x > c.values[high] || x == c.values[high] && c.rounded(i) && c.exact(i).Cmp(c.exact(high)) > 0:
			high = i
		}
	}
	if low < 0 {
		return
	}
	for end, i := range [2]int{low, high} {
		if x := c.exact(i); s.count == 0 || x.Cmp(s.extremes[end].value) == 2*end-1 {
			s.extremes[end] = extreme{x, c.format(i)}
		}
	}
	// The numbers are scaled to about 1, so that neither sums nor squares leave the range.
	_, exponent := math.Frexp(max(-c.values[low], c.values[high], 0x1p-1000))
	scale, finite := math.Ldexp(1, -exponent), c.values[:0]
	for _, x := range c.values {
		if math.Abs(x) <= math.MaxFloat64 {
			finite = append(finite, x*scale)
		}
	}
	v := strided.Of(finite)
	mean := strided.Mean(v)
	strided.Sub(v, v, strided.Of([]float64{mean}).Broadcast(len(finite)))
	s.join(len(finite), mean/scale, math.Sqrt(strided.Dot(v, v)/float64(len(finite)))/scale)
}

// join includes further numbers by their mean and standard deviation.
func (s *statistics) join(count int, mean, deviation float64) {
	s.count += count
	share := float64(count) / float64(s.count)
	within := math.Hypot(math.Sqrt(1-share)*s.deviation, math.Sqrt(share)*deviation)
	between := 2 * math.Sqrt(share*(1-share)) * (mean/2 - s.mean/2)
	s.deviation = min(math.Hypot(within, between), math.MaxFloat64)
	s.mean = blend(s.mean, mean, share)
}

// blend returns the mean of a and b in which b has a share. It lies between them
// whatever the rounding, and so cannot overflow.
func blend(a, b, share float64) float64 {
	return max(min((1-share)*a+share*b, max(a, b)), min(a, b))
}

func (s *statistics) print(c *console) {
	c.printf("count %d", s.count+s.nans+s.infinities)
	if s.count > 0 {
		c.printf(", min %s, max %s, mean %.12g, std %.12g", s.extremes[0].text, s.extremes[1].text, s.mean, s.deviation)
	}
	if s.nans+s.infinities > 0 {
		c.printf(" (without %d NaN and %d infinite)", s.nans, s.infinities)
	}
	c.printf("\n")
}
