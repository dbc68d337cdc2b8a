package loops

import (
	"math"

	"github.com/strided/strided"
)

type complexPair struct{ re, im float64 }

// A point is a butterfly.
var fftStageJob = Job{"fft_stage", smallAndLarge(1<<13, 1<<22), func(d *Data, n int) Work {
	half := min(64, n/2)
	n -= n % (2 * half)
	x := filled(d, func(int) complexPair { return complexPair{d.between(-1, 1), d.between(-1, 1)} }, n)
	twiddles := filled(d, func(k int) complexPair {
		sin, cos := math.Sincos(-math.Pi * float64(k) / float64(half))
		return complexPair{cos, sin}
	}, half)
	return Work{
		Plain:  func() { fftStage(x, twiddles, half) },
		Fast:   func() { fftStageFast(x, twiddles, half) },
		Points: n / 2, Numbers: []float64{float64(n), float64(half)},
	}
}}

// fftStage is one radix-2 stage of a unitary transform, in place.
//
//strided:compile
func fftStage(x, twiddles *strided.View[complexPair], half int) {
	const scale = 1 / math.Sqrt2
	for start := 0; start < x.Extent(0); start += 2 * half {
		for k := range half {
			a, b, w := x.At(start+k), x.At(start+k+half), twiddles.At(k)
			t := complexPair{w.re*b.re - w.im*b.im, w.re*b.im + w.im*b.re}
			x.Set(complexPair{scale * (a.re + t.re), scale * (a.im + t.im)}, start+k)
			x.Set(complexPair{scale * (a.re - t.re), scale * (a.im - t.im)}, start+k+half)
		}
	}
}

type (
	biquad      struct{ b0, b1, b2, a1, a2 float32 }
	biquadState struct{ z1, z2 float32 }
)

// The size is the count of frames, each with a sample of 32 channels. A point is a sample.
var biquadJob = Job{"biquads", smallAndLarge(1000, 250_000), func(d *Data, n int) Work {
	const channels = 32
	out, in := zeros[float32](d, channels, n), uniform[float32](d, -1, 1, channels, n)
	filters := filled(d, func(int) biquad {
		radius, angle := d.between(0.5, 0.9), d.between(0.3, 2.5)
		a1, a2 := -2*radius*math.Cos(angle), radius*radius
		gain := (1 + a1 + a2) / 4
		return biquad{float32(gain), float32(2 * gain), float32(gain), float32(a1), float32(a2)}
	}, channels).Row()
	states := zeros[biquadState](d, channels).Row()
	return Work{
		Plain:  func() { biquads(out, in, filters, states) },
		Fast:   func() { biquadsFast(out, in, filters, states) },
		Points: channels * n, Numbers: []float64{channels, float64(n)},
	}
}}

// biquads runs a filter over each channel, in the transposed direct form II.
//
//strided:compile
func biquads(out, in *V32, filters []biquad, states []biquadState) {
	for channel, f := range filters {
		s := states[channel]
		for t := range in.Extent(1) {
			x := in.At(channel, t)
			y := f.b0*x + s.z1
			s.z1 = f.b1*x - f.a1*y + s.z2
			s.z2 = f.b2*x - f.a2*y
			out.Set(y, channel, t)
		}
		states[channel] = s
	}
}

// The size is the count of stereo frames. A point is a sample.
var gainJob = Job{"gain", smallAndLarge(16_000, 8_000_000), func(d *Data, n int) Work {
	const channels, factor = 2, 5000
	out, in := zeros[int16](d, n, channels), uniform[int16](d, -30_000, 30_000, n, channels)
	clipped := zeros[int32](d, 1)
	return Work{
		Plain:  func() { clipped.Set(int32(amplify(out, in, factor)), 0) },
		Fast:   func() { clipped.Set(int32(amplifyFast(out, in, factor)), 0) },
		Points: n * channels, Numbers: []float64{float64(n), channels, factor},
	}
}}

// amplify applies a gain in 4096ths with saturation, and counts the samples that clip.
//
//strided:compile
func amplify(out, in *strided.View[int16], gain int32) (clipped int) {
	for t := range in.Extent(0) {
		for channel := range in.Extent(1) {
			x := (int32(in.At(t, channel))*gain + 1<<11) >> 12
			if x > math.MaxInt16 {
				x = math.MaxInt16
				clipped++
			} else if x < math.MinInt16 {
				x = math.MinInt16
				clipped++
			}
			out.Set(int16(x), t, channel)
		}
	}
	return clipped
}
