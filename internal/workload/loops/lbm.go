package loops

import "github.com/strided/strided"

type (
	// V64 is a view of float64.
	V64 = strided.View[float64]
	// V32 is a view of float32.
	V32 = strided.View[float32]
	// V8 is a view of uint8.
	V8 = strided.View[uint8]
)

// The D2Q9 lattice.
var (
	CX  = [9]int{0, 1, 0, -1, 0, 1, -1, -1, 1}
	CY  = [9]int{0, 0, 1, 0, -1, 1, 1, -1, -1}
	Opp = [9]int{0, 3, 4, 1, 2, 7, 8, 5, 6}
	W   = [9]float64{4. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 36, 1. / 36, 1. / 36, 1. / 36}
)

// Feq is the equilibrium of direction q.
func Feq(q int, rho, ux, uy float64) float64 {
	cu := 3 * (float64(CX[q])*ux + float64(CY[q])*uy)
	return W[q] * rho * (1 + cu + 0.5*cu*cu - 1.5*(ux*ux+uy*uy))
}

// LBMPoint streams (pull, half-way bounce-back, lid above the last row) and
// collides (BGK) cell y, x. dst and src are 9×ny×nx.
func LBMPoint(dst, src *V64, omega, lid float64, y, x int) {
	ny, nx := src.Extent(1), src.Extent(2)
	var f [9]float64
	var rho, ux, uy float64
	for q := range 9 {
		sy, sx := y-CY[q], x-CX[q]
		if sy < 0 || sy >= ny || sx < 0 || sx >= nx {
			f[q] = src.At(Opp[q], y, x)
			if sy >= ny {
				f[q] += 6 * W[q] * float64(CX[q]) * lid
			}
		} else {
			f[q] = src.At(q, sy, sx)
		}
		rho += f[q]
		ux += float64(CX[q]) * f[q]
		uy += float64(CY[q]) * f[q]
	}
	ux, uy = ux/rho, uy/rho
	for q := range 9 {
		dst.Set(f[q]+omega*(Feq(q, rho, ux, uy)-f[q]), q, y, x)
	}
}
