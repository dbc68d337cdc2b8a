package loops

import (
	"math"

	"github.com/strided/strided"
)

// conserved is the state of a gas: density, momenta and total energy.
type conserved struct{ rho, mx, my, energy float64 }

var eulerJob = Job{"euler", smallAndLarge(60, 1200), func(d *Data, n int) Work {
	const gamma, ratio = 1.4, 0.1
	next := zeros[conserved](d, n, n)
	now := filled(d, func(int) conserved {
		return conserved{d.between(1, 2), d.between(-1, 1), d.between(-1, 1), d.between(2, 3)}
	}, n, n)
	return Work{
		Plain:  func() { euler(next, now, gamma, ratio) },
		Fast:   func() { eulerFast(next, now, gamma, ratio) },
		Points: (n - 2) * (n - 2), Numbers: []float64{float64(n), gamma, ratio},
	}
}}

// euler is a finite-volume step for a compressible gas. ratio is the time step over the spacing.
//
//strided:compile
func euler(next, now *strided.View[conserved], gamma, ratio float64) {
	for y := 1; y < now.Extent(0)-1; y++ {
		for x := 1; x < now.Extent(1)-1; x++ {
			u := now.At(y, x)
			east, west := rusanov(u, now.At(y, x+1), gamma), rusanov(now.At(y, x-1), u, gamma)
			north := rusanov(u.turned(), now.At(y+1, x).turned(), gamma).turned()
			south := rusanov(now.At(y-1, x).turned(), u.turned(), gamma).turned()
			next.Set(u.minus(east.minus(west).plus(north.minus(south)).times(ratio)), y, x)
		}
	}
}

// rusanov returns the flux along x between two cells.
func rusanov(left, right conserved, gamma float64) conserved {
	fl, sl := left.flux(gamma)
	fr, sr := right.flux(gamma)
	return fl.plus(fr).minus(right.minus(left).times(max(sl, sr))).times(0.5)
}

// flux returns the flux along x, and the speed of the fastest wave.
func (u conserved) flux(gamma float64) (f conserved, speed float64) {
	vx, vy := u.mx/u.rho, u.my/u.rho
	p := (gamma - 1) * (u.energy - 0.5*(u.mx*vx+u.my*vy))
	f = conserved{rho: u.mx, mx: u.mx*vx + p, my: u.my * vx, energy: (u.energy + p) * vx}
	return f, math.Abs(vx) + math.Sqrt(gamma*p/u.rho)
}

func (u conserved) turned() conserved {
	u.mx, u.my = u.my, u.mx
	return u
}

func (u conserved) plus(v conserved) conserved {
	return conserved{u.rho + v.rho, u.mx + v.mx, u.my + v.my, u.energy + v.energy}
}

func (u conserved) minus(v conserved) conserved {
	return conserved{u.rho - v.rho, u.mx - v.mx, u.my - v.my, u.energy - v.energy}
}

func (u conserved) times(s float64) conserved {
	return conserved{s * u.rho, s * u.mx, s * u.my, s * u.energy}
}

var (
	d3q19Velocities = [19][3]float64{
		{0, 0, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
		{1, 1, 0}, {-1, -1, 0}, {1, -1, 0}, {-1, 1, 0}, {1, 0, 1}, {-1, 0, -1},
		{1, 0, -1}, {-1, 0, 1}, {0, 1, 1}, {0, -1, -1}, {0, 1, -1}, {0, -1, 1},
	}
	d3q19Weights = [19]float64{
		1. / 3, 1. / 18, 1. / 18, 1. / 18, 1. / 18, 1. / 18, 1. / 18,
		1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36,
		1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36,
	}
)

var d3q19Job = Job{"d3q19", smallAndLarge(14, 90), func(d *Data, n int) Work {
	const omega = 1.2
	f := filled(d, func(at int) float64 { return d3q19Weights[at/(n*n*n)] * d.between(0.9, 1.1) }, 19, n, n, n)
	return Work{
		Plain:  func() { collide(f, omega) },
		Fast:   func() { collideFast(f, omega) },
		Points: n * n * n, Numbers: []float64{float64(n), omega},
	}
}}

// collide relaxes the populations of a D3Q19 lattice towards their equilibrium, in place.
//
//strided:compile
func collide(f *V64, omega float64) {
	for z := range f.Extent(1) {
		for y := range f.Extent(2) {
			for x := range f.Extent(3) {
				var rho, ux, uy, uz float64
				for q, c := range d3q19Velocities {
					fq := f.At(q, z, y, x)
					rho += fq
					ux += c[0] * fq
					uy += c[1] * fq
					uz += c[2] * fq
				}
				ux, uy, uz = ux/rho, uy/rho, uz/rho
				u2 := ux*ux + uy*uy + uz*uz
				for q, c := range d3q19Velocities {
					cu := c[0]*ux + c[1]*uy + c[2]*uz
					equilibrium := d3q19Weights[q] * rho * (1 + 3*cu + 4.5*cu*cu - 1.5*u2)
					fq := f.At(q, z, y, x)
					f.Set(fq+omega*(equilibrium-fq), q, z, y, x)
				}
			}
		}
	}
}

// The size is that of the interior, around which lies a halo of four cells.
var acousticJob = Job{"acoustic", smallAndLarge(24, 200), func(d *Data, n int) Work {
	m := n + 8
	next, now, before := zeros[float32](d, m, m, m), uniform[float32](d, -1, 1, m, m, m), uniform[float32](d, -1, 1, m, m, m)
	courant := uniform[float32](d, 0.2, 0.4, m, m, m)
	return Work{
		Plain:  func() { acoustic(next, now, before, courant) },
		Fast:   func() { acousticFast(next, now, before, courant) },
		Points: n * n * n, Numbers: []float64{float64(m)},
	}
}}

// acoustic is a step of the wave equation, of the eighth order in space.
//
//strided:compile
func acoustic(next, now, before, courant *V32) {
	const radius = 4
	c := [radius + 1]float32{-205. / 72, 8. / 5, -1. / 5, 8. / 315, -1. / 560}
	for z := radius; z < now.Extent(0)-radius; z++ {
		for y := radius; y < now.Extent(1)-radius; y++ {
			for x := radius; x < now.Extent(2)-radius; x++ {
				laplacian := 3 * c[0] * now.At(z, y, x)
				for r := 1; r <= radius; r++ {
					laplacian += c[r] * (now.At(z, y, x+r) + now.At(z, y, x-r) +
						now.At(z, y+r, x) + now.At(z, y-r, x) +
						now.At(z+r, y, x) + now.At(z-r, y, x))
				}
				v := courant.At(z, y, x)
				next.Set(2*now.At(z, y, x)-before.At(z, y, x)+v*v*laplacian, z, y, x)
			}
		}
	}
}

var advectJob = Job{"advect", smallAndLarge(100, 1800), func(d *Data, n int) Work {
	const dt = 2.5
	next, q := zeros[float64](d, n, n), uniform[float64](d, 0, 1, n, n)
	angle := func(i int) float64 { return 2 * math.Pi * float64(i) / float64(n) }
	u := filled(d, func(at int) float64 { return 0.3 + math.Sin(angle(at%n))*math.Cos(angle(at/n)) }, n, n)
	v := filled(d, func(at int) float64 { return 0.2 - math.Cos(angle(at%n))*math.Sin(angle(at/n)) }, n, n)
	return Work{
		Plain:  func() { advect(next, q, u, v, dt) },
		Fast:   func() { advectFast(next, q, u, v, dt) },
		Points: n * n, Numbers: []float64{float64(n), float64(n), dt},
	}
}}

// advect is a semi-Lagrangian step on a periodic grid. Nothing may cross the whole grid in one step.
//
//strided:compile
func advect(next, q, u, v *V64, dt float64) {
	ny, nx := q.Extent(0), q.Extent(1)
	for y := range ny {
		for x := range nx {
			fromX, fromY := float64(x)-dt*u.At(y, x), float64(y)-dt*v.At(y, x)
			floorX, floorY := math.Floor(fromX), math.Floor(fromY)
			s, t := fromX-floorX, fromY-floorY
			x0, y0 := (int(floorX)+2*nx)%nx, (int(floorY)+2*ny)%ny
			x1, y1 := (x0+1)%nx, (y0+1)%ny
			next.Set(lerp(lerp(q.At(y0, x0), q.At(y0, x1), s), lerp(q.At(y1, x0), q.At(y1, x1), s), t), y, x)
		}
	}
}

func lerp(a, b, t float64) float64 { return a + t*(b-a) }
