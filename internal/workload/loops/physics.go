package loops

import (
	"math"

	"github.com/strided/strided"
)

type body struct{ x, y, z, mass float64 }

// A point is a pair of bodies.
var nBodyJob = Job{"n_body", smallAndLarge(200, 4000), func(d *Data, n int) Work {
	const softening = 1e-4
	acceleration := zeros[float64](d, n, 3)
	bodies := filled(d, func(int) body { return body{d.between(-1, 1), d.between(-1, 1), d.between(-1, 1), d.between(1, 2)} }, n)
	return Work{
		Plain:  func() { nBody(acceleration, bodies, softening) },
		Fast:   func() { nBodyFast(acceleration, bodies, softening) },
		Points: n * n, Numbers: []float64{float64(n), softening},
	}
}}

//strided:compile
func nBody(acceleration *V64, bodies *strided.View[body], softening float64) {
	n := bodies.Extent(0)
	for i := range n {
		p := bodies.At(i)
		var ax, ay, az float64
		for j := range n {
			q := bodies.At(j)
			dx, dy, dz := q.x-p.x, q.y-p.y, q.z-p.z
			r2 := dx*dx + dy*dy + dz*dz + softening
			pull := q.mass / (r2 * math.Sqrt(r2))
			ax += pull * dx
			ay += pull * dy
			az += pull * dz
		}
		acceleration.Set(ax, i, 0)
		acceleration.Set(ay, i, 1)
		acceleration.Set(az, i, 2)
	}
}

// water is a depth, and the momenta along both axes.
type water struct{ h, hu, hv *V64 }

var shallowWaterJob = Job{"shallow_water", smallAndLarge(80, 1500), func(d *Data, n int) Work {
	const gravity, ratio = 9.81, 0.05
	next := water{zeros[float64](d, n, n), zeros[float64](d, n, n), zeros[float64](d, n, n)}
	now := water{uniform[float64](d, 1, 2, n, n), uniform[float64](d, -1, 1, n, n), uniform[float64](d, -1, 1, n, n)}
	return Work{
		Plain:  func() { shallowWater(next, now, gravity, ratio) },
		Fast:   func() { shallowWaterFast(next, now, gravity, ratio) },
		Points: (n - 2) * (n - 2), Numbers: []float64{float64(n), float64(n), gravity, ratio},
	}
}}

// shallowWater is a step of the Lax-Friedrichs scheme. ratio is the time step over twice the spacing.
//
//strided:compile
func shallowWater(next, now water, gravity, ratio float64) {
	for y := 1; y < now.h.Extent(0)-1; y++ {
		for x := 1; x < now.h.Extent(1)-1; x++ {
			eh, eu, ev := flux(now.h.At(y, x+1), now.hu.At(y, x+1), now.hv.At(y, x+1), gravity)
			wh, wu, wv := flux(now.h.At(y, x-1), now.hu.At(y, x-1), now.hv.At(y, x-1), gravity)
			nh, nv, nu := flux(now.h.At(y+1, x), now.hv.At(y+1, x), now.hu.At(y+1, x), gravity)
			sh, sv, su := flux(now.h.At(y-1, x), now.hv.At(y-1, x), now.hu.At(y-1, x), gravity)
			next.h.Set(meanAround(now.h, y, x)-ratio*(eh-wh+nh-sh), y, x)
			next.hu.Set(meanAround(now.hu, y, x)-ratio*(eu-wu+nu-su), y, x)
			next.hv.Set(meanAround(now.hv, y, x)-ratio*(ev-wv+nv-sv), y, x)
		}
	}
}

// flux returns what crosses a face: mass, momentum across the face, and momentum along it.
func flux(h, across, along, gravity float64) (float64, float64, float64) {
	speed := across / h
	return across, across*speed + 0.5*gravity*h*h, along * speed
}

func meanAround(v *V64, y, x int) float64 {
	return 0.25 * (v.At(y, x+1) + v.At(y, x-1) + v.At(y+1, x) + v.At(y-1, x))
}
