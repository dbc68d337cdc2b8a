package loops

import "github.com/strided/strided"

var lifeJob = Job{"life", smallAndLarge(250, 4000), func(d *Data, n int) Work {
	next, cells := zeros[uint8](d, n, n), uniform[uint8](d, 0, 2, n, n)
	return Work{
		Plain:  func() { life(next, cells) },
		Fast:   func() { lifeFast(next, cells) },
		Points: n * n, Numbers: []float64{float64(n), float64(n)},
	}
}}

// life is a generation of Conway's game on a torus.
//
//strided:compile
func life(next, cells *V8) {
	h, w := cells.Extent(0), cells.Extent(1)
	for y := range h {
		up, down := (y+h-1)%h, (y+1)%h
		for x := range w {
			left, right := (x+w-1)%w, (x+1)%w
			neighbours := cells.At(up, left) + cells.At(up, x) + cells.At(up, right) +
				cells.At(y, left) + cells.At(y, right) +
				cells.At(down, left) + cells.At(down, x) + cells.At(down, right)
			if neighbours == 3 || neighbours == 2 && cells.At(y, x) == 1 {
				next.Set(1, y, x)
			} else {
				next.Set(0, y, x)
			}
		}
	}
}

var mandelbrotJob = Job{"mandelbrot", smallAndLarge(100, 1000), func(d *Data, n int) Work {
	const limit = 100
	counts := zeros[int32](d, n, n)
	return Work{
		Plain:  func() { mandelbrot(counts, limit) },
		Fast:   func() { mandelbrotFast(counts, limit) },
		Points: n * n, Numbers: []float64{float64(n), float64(n), limit}, Chaotic: true,
	}
}}

//strided:compile
func mandelbrot(counts *strided.View[int32], limit int) {
	h, w := counts.Extent(0), counts.Extent(1)
	for y := range h {
		for x := range w {
			cr, ci := -2+2.5*float64(x)/float64(w), -1.25+2.5*float64(y)/float64(h)
			var zr, zi float64
			var count int32
			for range limit {
				if zr*zr+zi*zi > 4 {
					break
				}
				zr, zi = zr*zr-zi*zi+cr, 2*zr*zi+ci
				count++
			}
			counts.Set(count, y, x)
		}
	}
}
