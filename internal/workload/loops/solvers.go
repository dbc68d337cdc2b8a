package loops

import "github.com/strided/strided"

var heatJob = Job{"heat", []Size{{50, 1.1}, {256, 0.65}}, func(d *Data, n int) Work {
	const r = 0.125
	next, u := zeros[float64](d, n, n, n), uniform[float64](d, 0, 1, n, n, n)
	return Work{
		Plain:  func() { heat(next, u, r) },
		Fast:   func() { heatFast(next, u, r) },
		Points: (n - 2) * (n - 2) * (n - 2), Numbers: []float64{float64(n), r},
	}
}}

//strided:compile
func heat(next, u *V64, r float64) {
	for i := 1; i < u.Extent(0)-1; i++ {
		for j := 1; j < u.Extent(1)-1; j++ {
			for k := 1; k < u.Extent(2)-1; k++ {
				around := u.At(i-1, j, k) + u.At(i+1, j, k) + u.At(i, j-1, k) + u.At(i, j+1, k) + u.At(i, j, k-1) + u.At(i, j, k+1)
				next.Set((1-6*r)*u.At(i, j, k)+r*around, i, j, k)
			}
		}
	}
}

var grayScottJob = Job{"gray_scott", []Size{{250, 0.15}}, func(d *Data, n int) Work {
	p := GS{Du: 0.16, Dv: 0.08, F: 0.035, K: 0.065, Dt: 0.9}
	un, vn := zeros[float64](d, n, n), zeros[float64](d, n, n)
	u, v := uniform[float64](d, 0.5, 1, n, n), uniform[float64](d, 0, 0.5, n, n)
	return Work{
		Plain:  func() { grayScott(un, vn, u, v, p) },
		Fast:   func() { grayScottFast(un, vn, u, v, p) },
		Points: n * n, Numbers: []float64{float64(n), float64(n), p.Du, p.Dv, p.F, p.K, p.Dt},
	}
}}

//strided:compile
func grayScott(un, vn, u, v *V64, p GS) {
	for i := range u.Extent(0) {
		for j := range u.Extent(1) {
			GrayScottPoint(un, vn, u, v, p, i, j)
		}
	}
}

var (
	lbmJob = Job{"lbm", []Size{{129, 0.25}}, func(d *Data, n int) Work {
		return lbmWork(d, n, n*n, lbm, lbmFast)
	}}
	lbmInteriorJob = Job{"lbm_interior", []Size{{129, 0}, {1400, 0.8}}, func(d *Data, n int) Work {
		return lbmWork(d, n, (n-2)*(n-2), lbmInterior, lbmInteriorFast)
	}}
)

func lbmWork(d *Data, n, points int, plain, fast func(dst, src *V64, omega, lid float64)) Work {
	const omega, lid = 1.2, 0.1
	dst := zeros[float64](d, 9, n, n)
	src := filled(d, func(position int) float64 { return W[position/(n*n)] * d.between(0.9, 1.1) }, 9, n, n)
	return Work{
		Plain:  func() { plain(dst, src, omega, lid) },
		Fast:   func() { fast(dst, src, omega, lid) },
		Points: points, Numbers: []float64{float64(n), float64(n), omega, lid},
	}
}

//strided:compile
func lbm(dst, src *V64, omega, lid float64) {
	for y := range src.Extent(1) {
		for x := range src.Extent(2) {
			LBMPoint(dst, src, omega, lid, y, x)
		}
	}
}

//strided:compile
func lbmInterior(dst, src *V64, omega, lid float64) {
	for y := 1; y < src.Extent(1)-1; y++ {
		for x := 1; x < src.Extent(2)-1; x++ {
			LBMPoint(dst, src, omega, lid, y, x)
		}
	}
}

var fdtdJob = Job{"fdtd", []Size{{50, 0.8}}, func(d *Data, n int) Work {
	field := func() *V32 { return uniform[float32](d, -1, 1, n, n, n) }
	g := &Yee{Ex: field(), Ey: field(), Ez: field(), Hx: field(), Hy: field(), Hz: field(), Ch: 0.5}
	g.Material = uniform[uint8](d, 0, 4, n, n, n)
	copy(g.Ca[:], table[float32](d, 0.999, 1, 4))
	copy(g.Cb[:], table[float32](d, 0.1, 0.5, 4))
	return Work{
		Plain:  func() { fdtd(g) },
		Fast:   func() { fdtdFast(g) },
		Points: n * n * n, Numbers: []float64{float64(n), float64(g.Ch)},
	}
}}

//strided:compile
func fdtd(g *Yee) {
	n := g.Ex.Extent(0)
	for i := range n - 1 {
		for j := range n - 1 {
			for k := range n - 1 {
				HPoint(g, i, j, k)
			}
		}
	}
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			for k := 1; k < n-1; k++ {
				EPoint(g, i, j, k)
			}
		}
	}
}

var particlesJob = Job{"particles", []Size{{100_000, 1}}, func(d *Data, n int) Work {
	const dt = 0.01
	side := min(n, 128)
	position := func() float64 { return d.between(0, float64(side)) }
	particles := filled(d, func(int) Particle {
		return Particle{X: position(), Y: position(), VX: d.between(-1, 1), VY: d.between(-1, 1)}
	}, n)
	rho := rounded[float64](d, side, side)
	ex, ey := uniform[float64](d, -1, 1, side, side), uniform[float64](d, -1, 1, side, side)
	return Work{
		Plain:  func() { push(particles, rho, ex, ey, dt) },
		Fast:   func() { pushFast(particles, rho, ex, ey, dt) },
		Points: n, Numbers: []float64{float64(n), float64(side), dt},
	}
}}

//strided:compile
func push(particles *strided.View[Particle], rho, ex, ey *V64, dt float64) {
	for k := range particles.Extent(0) {
		PushPoint(particles.Ptr(k), rho, ex, ey, dt)
	}
}
