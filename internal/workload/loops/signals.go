package loops

// A point is a sample of the output, which takes 31 taps.
var firJob = Job{"fir", smallAndLarge(8000, 5_000_000), func(d *Data, n int) Work {
	const length = 31
	out, in := zeros[float32](d, n), uniform[float32](d, -1, 1, n+length-1)
	taps := table[float32](d, -1, 1, length)
	return Work{
		Plain:  func() { fir(out, in, taps) },
		Fast:   func() { firFast(out, in, taps) },
		Points: n, Numbers: []float64{float64(n), length},
	}
}}

// fir is a filter with a finite impulse response.
//
//strided:compile
func fir(out, in *V32, taps []float32) {
	for i := range out.Extent(0) {
		var sum float32
		for k, tap := range taps {
			sum += tap * in.At(i+len(taps)-1-k)
		}
		out.Set(sum, i)
	}
}
