package loops

import (
	"math"

	"github.com/strided/strided"
)

var blurJob = Job{"blur", smallAndLarge(250, 4000), func(d *Data, n int) Work {
	dst, src := zeros[uint8](d, n, n), uniform[uint8](d, 0, 256, n, n)
	return Work{
		Plain:  func() { blur(dst, src) },
		Fast:   func() { blurFast(dst, src) },
		Points: n * n, Numbers: []float64{float64(n), float64(n)},
	}
}}

// blur takes the mean of 3×3 pixels, and repeats those at the edges.
//
//strided:compile
func blur(dst, src *V8) {
	h, w := src.Extent(0), src.Extent(1)
	for y := range h {
		for x := range w {
			sum := 0
			for dy := -1; dy <= 1; dy++ {
				for dx := -1; dx <= 1; dx++ {
					sum += int(src.At(clamp(y+dy, h), clamp(x+dx, w)))
				}
			}
			dst.Set(uint8(sum/9), y, x)
		}
	}
}

func clamp(i, n int) int { return min(max(i, 0), n-1) }

var greyJob = Job{"grey", smallAndLarge(250, 3000), func(d *Data, n int) Work {
	dst, rgb := zeros[uint8](d, n, n), uniform[uint8](d, 0, 256, n, n, 3)
	return Work{
		Plain:  func() { grey(dst, rgb) },
		Fast:   func() { greyFast(dst, rgb) },
		Points: n * n, Numbers: []float64{float64(n), float64(n)},
	}
}}

//strided:compile
func grey(dst, rgb *V8) {
	for y := range rgb.Extent(0) {
		for x := range rgb.Extent(1) {
			r, g, b := int(rgb.At(y, x, 0)), int(rgb.At(y, x, 1)), int(rgb.At(y, x, 2))
			dst.Set(uint8((77*r+150*g+29*b+128)>>8), y, x)
		}
	}
}

var sobelJob = Job{"sobel", smallAndLarge(200, 3000), func(d *Data, n int) Work {
	dst, src := zeros[float32](d, n, n), uniform[float32](d, 0, 1, n, n)
	return Work{
		Plain:  func() { sobel(dst, src) },
		Fast:   func() { sobelFast(dst, src) },
		Points: (n - 2) * (n - 2), Numbers: []float64{float64(n), float64(n)},
	}
}}

//strided:compile
func sobel(dst, src *V32) {
	for y := 1; y < src.Extent(0)-1; y++ {
		for x := 1; x < src.Extent(1)-1; x++ {
			gx := src.At(y-1, x+1) + 2*src.At(y, x+1) + src.At(y+1, x+1) - src.At(y-1, x-1) - 2*src.At(y, x-1) - src.At(y+1, x-1)
			gy := src.At(y+1, x-1) + 2*src.At(y+1, x) + src.At(y+1, x+1) - src.At(y-1, x-1) - 2*src.At(y-1, x) - src.At(y-1, x+1)
			dst.Set(float32(math.Sqrt(float64(gx*gx+gy*gy))), y, x)
		}
	}
}

var convolveJob = Job{"convolve", smallAndLarge(150, 2000), func(d *Data, n int) Work {
	const k = 5
	dst := zeros[float32](d, n, n)
	src, weights := uniform[float32](d, 0, 1, n+k-1, n+k-1), uniform[float32](d, 0, 1, k, k)
	return Work{
		Plain:  func() { convolve(dst, src, weights) },
		Fast:   func() { convolveFast(dst, src, weights) },
		Points: n * n, Numbers: []float64{float64(n), float64(n), k, k},
	}
}}

//strided:compile
func convolve(dst, src, weights *V32) {
	for y := range dst.Extent(0) {
		for x := range dst.Extent(1) {
			var sum float32
			for a := range weights.Extent(0) {
				for b := range weights.Extent(1) {
					sum += weights.At(a, b) * src.At(y+a, x+b)
				}
			}
			dst.Set(sum, y, x)
		}
	}
}

var warpJob = Job{"warp", smallAndLarge(200, 2500), func(d *Data, n int) Work {
	const angle = 0.3
	dst, src := zeros[float32](d, n, n), uniform[float32](d, 0, 1, n, n)
	return Work{
		Plain:  func() { warp(dst, src, angle) },
		Fast:   func() { warpFast(dst, src, angle) },
		Points: n * n, Numbers: []float64{float64(n), float64(n), angle},
	}
}}

// warp turns an image about its centre, with bilinear interpolation. What comes from outside is black.
//
//strided:compile
func warp(dst, src *V32, angle float64) {
	h, w := src.Extent(0), src.Extent(1)
	sin, cos := math.Sincos(angle)
	cy, cx := float64(h)/2, float64(w)/2
	for y := range h {
		for x := range w {
			sx := cx + cos*(float64(x)-cx) - sin*(float64(y)-cy)
			sy := cy + sin*(float64(x)-cx) + cos*(float64(y)-cy)
			x0, y0 := int(math.Floor(sx)), int(math.Floor(sy))
			if x0 < 0 || y0 < 0 || x0 >= w-1 || y0 >= h-1 {
				dst.Set(0, y, x)
				continue
			}
			a, b := float32(sx-float64(x0)), float32(sy-float64(y0))
			top := (1-a)*src.At(y0, x0) + a*src.At(y0, x0+1)
			bottom := (1-a)*src.At(y0+1, x0) + a*src.At(y0+1, x0+1)
			dst.Set((1-b)*top+b*bottom, y, x)
		}
	}
}

var histogramJob = Job{"histogram", smallAndLarge(250, 6000), func(d *Data, n int) Work {
	counts, src := zeros[int32](d, 256), uniform[uint8](d, 0, 256, n, n)
	return Work{
		Plain:  func() { histogram(counts, src) },
		Fast:   func() { histogramFast(counts, src) },
		Points: n * n, Numbers: []float64{float64(n), float64(n)},
	}
}}

//strided:compile
func histogram(counts *strided.View[int32], src *V8) {
	counts.Fill(0)
	for y := range src.Extent(0) {
		for x := range src.Extent(1) {
			*counts.Ptr(int(src.At(y, x)))++
		}
	}
}
