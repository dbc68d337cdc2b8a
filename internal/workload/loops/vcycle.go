package loops

// The two jobs differ in how the smoother finds the cells of a colour.
var (
	multigridJob = Job{"multigrid", []Size{{33, 1.5}, {257, 0.5}}, func(d *Data, n int) Work {
		return multigridWork(d, n, false)
	}}
	multigridMaskedJob = Job{"multigrid_masked", []Size{{33, 1.5}, {257, 0.5}}, func(d *Data, n int) Work {
		return multigridWork(d, n, true)
	}}
)

// grid is the solution, the right-hand side and the residual at one spacing.
type grid struct{ u, f, r *V64 }

func multigridWork(d *Data, n int, masked bool) Work {
	norm := rounded[float64](d, 1)
	var grids []grid
	for side := n; side >= 3; side = side/2 + 1 {
		grids = append(grids, grid{zeros[float64](d, side, side), uniform[float64](d, -1, 1, side, side), zeros[float64](d, side, side)})
	}
	return Work{
		Plain:  func() { norm.Set(vCycle(grids, masked), 0) },
		Fast:   func() { norm.Set(vCycleFast(grids, masked), 0) },
		Points: n * n, Numbers: []float64{float64(n)},
	}
}

// vCycle smooths twice on the way down and twice on the way up. It returns the sum of the
// squares of the residuals that it passes down.
//
//strided:compile
func vCycle(grids []grid, masked bool) float64 {
	fine := grids[0]
	h := 1 / float64(fine.u.Extent(0)-1)
	relax(fine, h*h, masked)
	if len(grids) == 1 {
		return 0
	}
	coarse := grids[1]
	norm := residual(fine.r, fine.u, fine.f, 1/(h*h))
	restrict(coarse.f, fine.r)
	coarse.u.Fill(0)
	norm += vCycle(grids[1:], masked)
	prolong(fine.u, coarse.u)
	relax(fine, h*h, masked)
	return norm
}

//strided:compile
func relax(g grid, h2 float64, masked bool) {
	for sweep := range 4 {
		if masked {
			smoothMasked(g.u, g.f, h2, sweep%2)
		} else {
			smooth(g.u, g.f, h2, sweep%2)
		}
	}
}

//strided:compile
func smooth(u, f *V64, h2 float64, colour int) {
	n := u.Extent(0)
	for i := 1; i < n-1; i++ {
		for j := 1 + (i+1+colour)%2; j < n-1; j += 2 {
			SmoothPoint(u, f, h2, colour, i, j)
		}
	}
}

//strided:compile
func smoothMasked(u, f *V64, h2 float64, colour int) {
	n := u.Extent(0)
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			SmoothPoint(u, f, h2, colour, i, j)
		}
	}
}

//strided:compile
func residual(r, u, f *V64, invH2 float64) (norm float64) {
	n := u.Extent(0)
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			norm += ResidualPoint(r, u, f, invH2, i, j)
		}
	}
	return norm
}

//strided:compile
func restrict(coarse, fine *V64) {
	n := coarse.Extent(0)
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			RestrictPoint(coarse, fine, i, j)
		}
	}
}

//strided:compile
func prolong(fine, coarse *V64) {
	n := fine.Extent(0)
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			ProlongPoint(fine, coarse, i, j)
		}
	}
}
