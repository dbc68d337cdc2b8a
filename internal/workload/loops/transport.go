package loops

import "github.com/strided/strided"

var upwindJob = Job{"upwind", smallAndLarge(100, 2000), func(d *Data, n int) Work {
	const ratio = 0.2
	next, q := zeros[float64](d, n, n), uniform[float64](d, 0, 1, n, n)
	u, v := uniform[float64](d, -1, 1, n, n), uniform[float64](d, -1, 1, n, n)
	return Work{
		Plain:  func() { upwind(next, q, u, v, ratio) },
		Fast:   func() { upwindFast(next, q, u, v, ratio) },
		Points: (n - 2) * (n - 2), Numbers: []float64{float64(n), ratio},
	}
}}

// upwind carries q along with the wind u, v.
//
//strided:compile
func upwind(next, q, u, v *V64, ratio float64) {
	for y := 1; y < q.Extent(0)-1; y++ {
		for x := 1; x < q.Extent(1)-1; x++ {
			var dx, dy float64
			if u.At(y, x) > 0 {
				dx = q.At(y, x) - q.At(y, x-1)
			} else {
				dx = q.At(y, x+1) - q.At(y, x)
			}
			if v.At(y, x) > 0 {
				dy = q.At(y, x) - q.At(y-1, x)
			} else {
				dy = q.At(y+1, x) - q.At(y, x)
			}
			next.Set(q.At(y, x)-ratio*(u.At(y, x)*dx+v.At(y, x)*dy), y, x)
		}
	}
}

var obstacleJob = Job{"obstacle", smallAndLarge(120, 2500), func(d *Data, n int) Work {
	next, u, solid := zeros[float32](d, n, n), uniform[float32](d, 0, 1, n, n), uniform[uint8](d, 0, 1.1, n, n)
	return Work{
		Plain:  func() { obstacle(next, u, solid) },
		Fast:   func() { obstacleFast(next, u, solid) },
		Points: (n - 2) * (n - 2), Numbers: []float64{float64(n)},
	}
}}

// obstacle is a Jacobi sweep that leaves the solid cells alone.
//
//strided:compile
func obstacle(next, u *V32, solid *V8) {
	for y := 1; y < u.Extent(0)-1; y++ {
		for x := 1; x < u.Extent(1)-1; x++ {
			if solid.At(y, x) != 0 {
				continue
			}
			next.Set(0.25*(u.At(y-1, x)+u.At(y+1, x)+u.At(y, x-1)+u.At(y, x+1)), y, x)
		}
	}
}

var tridiagonalJob = Job{"tridiagonal", smallAndLarge(100, 1500), func(d *Data, n int) Work {
	const side = -0.4
	x, scratch := zeros[float64](d, n, n), zeros[float64](d, n, n)
	diagonal, right := uniform[float64](d, 1, 2, n, n), uniform[float64](d, -1, 1, n, n)
	return Work{
		Plain:  func() { tridiagonal(x, scratch, diagonal, right, side) },
		Fast:   func() { tridiagonalFast(x, scratch, diagonal, right, side) },
		Points: n * n, Numbers: []float64{float64(n), side},
	}
}}

// tridiagonal solves a system in each row, by Thomas's algorithm.
//
//strided:compile
func tridiagonal(x, scratch, diagonal, right *V64, side float64) {
	n := x.Extent(1)
	for row := range x.Extent(0) {
		var c, d float64
		for i := range n {
			pivot := 1 / (diagonal.At(row, i) - side*c)
			c, d = side*pivot, (right.At(row, i)-side*d)*pivot
			scratch.Set(c, row, i)
			x.Set(d, row, i)
		}
		for i := n - 2; i >= 0; i-- {
			d = x.At(row, i) - scratch.At(row, i)*d
			x.Set(d, row, i)
		}
	}
}

type ball struct{ height, speed float64 }

var bounceJob = Job{"bounce", smallAndLarge(4000, 3_000_000), func(d *Data, n int) Work {
	const dt = 0.01
	balls := filled(d, func(int) ball { return ball{d.between(1, 2), d.between(-1, 1)} }, n)
	return Work{
		Plain:  func() { bounce(balls, dt) },
		Fast:   func() { bounceFast(balls, dt) },
		Points: n, Numbers: []float64{float64(n), dt},
	}
}}

// bounce moves balls between a floor at 0 and a ceiling at 3.
//
//strided:compile
func bounce(balls *strided.View[ball], dt float64) {
	for i := range balls.Extent(0) {
		b := balls.Ptr(i)
		b.height += dt * b.speed
		if b.height < 0 || b.height > 3 {
			b.speed = -b.speed
		}
	}
}
