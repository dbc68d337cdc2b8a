package loops

import "github.com/strided/strided"

type rgb24 struct{ r, g, b uint8 }

var yuvJob = Job{"yuv420", smallAndLarge(240, 4000), func(d *Data, n int) Work {
	n -= n % 2
	channel := func() uint8 { return uint8(d.random.IntN(256)) }
	luma, cb, cr := zeros[uint8](d, n, n), zeros[uint8](d, n/2, n/2), zeros[uint8](d, n/2, n/2)
	src := filled(d, func(int) rgb24 { return rgb24{channel(), channel(), channel()} }, n, n)
	return Work{
		Plain:  func() { yuv420(luma, cb, cr, src) },
		Fast:   func() { yuv420Fast(luma, cb, cr, src) },
		Points: n * n, Numbers: []float64{float64(n)},
	}
}}

// yuv420 converts to the planes of BT.601, with one sample of chroma for four pixels.
//
//strided:compile
func yuv420(luma, cb, cr *V8, src *strided.View[rgb24]) {
	for y := 0; y < src.Extent(0); y += 2 {
		for x := 0; x < src.Extent(1); x += 2 {
			var r, g, b int
			for dy := range 2 {
				for dx := range 2 {
					p := src.At(y+dy, x+dx)
					luma.Set(uint8((66*int(p.r)+129*int(p.g)+25*int(p.b)+128)>>8+16), y+dy, x+dx)
					r, g, b = r+int(p.r), g+int(p.g), b+int(p.b)
				}
			}
			r, g, b = (r+2)/4, (g+2)/4, (b+2)/4
			cb.Set(uint8((-38*r-74*g+112*b+128)>>8+128), y/2, x/2)
			cr.Set(uint8((112*r-94*g-18*b+128)>>8+128), y/2, x/2)
		}
	}
}

var medianJob = Job{"median", smallAndLarge(250, 5000), func(d *Data, n int) Work {
	dst, src := zeros[uint8](d, n, n), uniform[uint8](d, 0, 256, n, n)
	return Work{
		Plain:  func() { median(dst, src) },
		Fast:   func() { medianFast(dst, src) },
		Points: (n - 2) * (n - 2), Numbers: []float64{float64(n)},
	}
}}

// median gives each pixel the median of the nine around it.
//
//strided:compile
func median(dst, src *V8) {
	for y := 1; y < src.Extent(0)-1; y++ {
		for x := 1; x < src.Extent(1)-1; x++ {
			var low, middle, high [3]uint8
			for k := range 3 {
				low[k], middle[k], high[k] = sorted3(src.At(y-1, x+k-1), src.At(y, x+k-1), src.At(y+1, x+k-1))
			}
			_, m, _ := sorted3(middle[0], middle[1], middle[2])
			_, m, _ = sorted3(max(low[0], low[1], low[2]), m, min(high[0], high[1], high[2]))
			dst.Set(m, y, x)
		}
	}
}

func sorted3(a, b, c uint8) (uint8, uint8, uint8) {
	a, b = min(a, b), max(a, b)
	b, c = min(b, c), max(b, c)
	return min(a, b), max(a, b), c
}
