package main

import (
	"fmt"
	"io"
	"math"
)

// published has the velocities at Re 100 from Tables I and II of U. Ghia, K. N. Ghia and C. T. Shin,
// Journal of Computational Physics 48 (1982), 387–411, without the walls: u at heights y on the
// vertical centre line, and v at distances x on the horizontal one.
var published = []struct{ y, u, x, v float64 }{
	{0.9766, 0.84123, 0.9688, -0.05906},
	{0.9688, 0.78871, 0.9609, -0.07391},
	{0.9609, 0.73722, 0.9531, -0.08864},
	{0.9531, 0.68717, 0.9453, -0.10313},
	{0.8516, 0.23151, 0.9063, -0.16914},
	{0.7344, 0.00332, 0.8594, -0.22445},
	{0.6172, -0.13641, 0.8047, -0.24533},
	{0.5000, -0.20581, 0.5000, 0.05454},
	{0.4531, -0.21090, 0.2344, 0.17527},
	{0.2813, -0.15662, 0.2266, 0.17507},
	{0.1719, -0.10150, 0.1563, 0.16077},
	{0.1016, -0.06434, 0.0938, 0.12317},
	{0.0703, -0.04775, 0.0781, 0.10890},
	{0.0625, -0.04192, 0.0703, 0.10091},
	{0.0547, -0.03717, 0.0625, 0.09233},
}

// compare prints the flow beside the published one, and returns an error if they are far apart.
func compare(w io.Writer, f flow) error {
	fmt.Fprintf(w, "%6s %9s %9s   | %6s %9s %9s\n", "y", "u", "Ghia", "x", "v", "Ghia")
	gap := 0.0
	for _, p := range published {
		u, v := sample(f.u, p.y, 0.5), sample(f.v, 0.5, p.x)
		fmt.Fprintf(w, "%6.4f %9.5f %9.5f   | %6.4f %9.5f %9.5f\n", p.y, u, p.u, p.x, v, p.v)
		gap = max(gap, math.Abs(u-p.u), math.Abs(v-p.v))
	}
	// The table comes from a grid too, and has errors of its own. Ours fall with the square of the spacing.
	n := float64(f.u.Extent(0))
	tolerance := 0.01 + 8/(n*n)
	fmt.Fprintf(w, "largest difference from Ghia, Ghia and Shin (1982): %.4f of the lid's speed\n", gap)
	if gap <= tolerance {
		return nil
	}
	return fmt.Errorf("the difference is above %.4f", tolerance)
}
