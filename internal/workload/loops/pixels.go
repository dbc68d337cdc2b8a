package loops

import "github.com/strided/strided"

var brightenJob = Job{"brighten", smallAndLarge(250, 5000), func(d *Data, n int) Work {
	const amount = 40
	dst, src := zeros[uint8](d, n, n), uniform[uint8](d, 0, 256, n, n)
	return Work{
		Plain:  func() { brighten(dst, src, amount) },
		Fast:   func() { brightenFast(dst, src, amount) },
		Points: n * n, Numbers: []float64{float64(n), amount},
	}
}}

//strided:compile
func brighten(dst, src *V8, amount int) {
	for y := range src.Extent(0) {
		for x := range src.Extent(1) {
			dst.Set(uint8(clamp(int(src.At(y, x))+amount, 256)), y, x)
		}
	}
}

type rgba struct{ r, g, b, a uint8 }

var blendJob = Job{"blend", smallAndLarge(150, 2500), func(d *Data, n int) Work {
	channel := func() uint8 { return uint8(d.random.IntN(256)) }
	picture := func() *strided.View[rgba] {
		return filled(d, func(int) rgba { return rgba{channel(), channel(), channel(), channel()} }, n, n)
	}
	dst, top, bottom := picture(), picture(), picture()
	return Work{
		Plain:  func() { blend(dst, top, bottom) },
		Fast:   func() { blendFast(dst, top, bottom) },
		Points: n * n, Numbers: []float64{float64(n)},
	}
}}

// blend lays one picture over another, which is opaque.
//
//strided:compile
func blend(dst, top, bottom *strided.View[rgba]) {
	for y := range dst.Extent(0) {
		for x := range dst.Extent(1) {
			p, q := top.At(y, x), bottom.At(y, x)
			dst.Set(rgba{mixed(p.r, q.r, p.a), mixed(p.g, q.g, p.a), mixed(p.b, q.b, p.a), 255}, y, x)
		}
	}
}

func mixed(top, bottom, alpha uint8) uint8 {
	return uint8((int(top)*int(alpha) + int(bottom)*(255-int(alpha))) / 255)
}

var dilateJob = Job{"dilate", smallAndLarge(200, 3000), func(d *Data, n int) Work {
	dst, src := zeros[float32](d, n, n), uniform[float32](d, 0, 1, n, n)
	return Work{
		Plain:  func() { dilate(dst, src) },
		Fast:   func() { dilateFast(dst, src) },
		Points: (n - 2) * (n - 2), Numbers: []float64{float64(n)},
	}
}}

//strided:compile
func dilate(dst, src *V32) {
	for y := 1; y < src.Extent(0)-1; y++ {
		for x := 1; x < src.Extent(1)-1; x++ {
			top := src.At(y, x)
			for dy := -1; dy <= 1; dy++ {
				for dx := -1; dx <= 1; dx++ {
					top = max(top, src.At(y+dy, x+dx))
				}
			}
			dst.Set(top, y, x)
		}
	}
}

var halveJob = Job{"halve", smallAndLarge(100, 2000), func(d *Data, n int) Work {
	dst, src := zeros[float32](d, n, n), uniform[float32](d, 0, 1, 2*n, 2*n)
	return Work{
		Plain:  func() { halve(dst, src) },
		Fast:   func() { halveFast(dst, src) },
		Points: n * n, Numbers: []float64{float64(n)},
	}
}}

//strided:compile
func halve(dst, src *V32) {
	for y := range dst.Extent(0) {
		for x := range dst.Extent(1) {
			dst.Set((src.At(2*y, 2*x)+src.At(2*y, 2*x+1)+src.At(2*y+1, 2*x)+src.At(2*y+1, 2*x+1))/4, y, x)
		}
	}
}

var noiseJob = Job{"noise", smallAndLarge(200, 3000), func(d *Data, n int) Work {
	const seed = 12345
	dst := zeros[float32](d, n, n)
	return Work{
		Plain:  func() { noise(dst, seed) },
		Fast:   func() { noiseFast(dst, seed) },
		Points: n * n, Numbers: []float64{float64(n), seed},
	}
}}

// noise gives each pixel a number from 0 to 1, by a hash of its place.
//
//strided:compile
func noise(dst *V32, seed uint32) {
	for y := range dst.Extent(0) {
		for x := range dst.Extent(1) {
			h := uint32(x)*374761393 + uint32(y)*668265263 + seed
			h = (h ^ h>>13) * 1274126177
			dst.Set(float32((h^h>>16)>>8)/(1<<24), y, x)
		}
	}
}
