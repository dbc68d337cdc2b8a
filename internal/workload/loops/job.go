// Package loops holds the loops that the compiler is judged by, written as a user would with
// no thought of a compiler. The tests here compare each with its Fast form, and the command
// bench/loops times both beside the same loop in C++.
//
// To add a job, write a marked function and a [Job] for it, list that below, run go generate,
// and write its twin in bench/loops/cpp.
package loops

//go:generate go tool stridedgen

// Job is a marked function with data for it, at any size.
type Job struct {
	Name  string // also that of its twin in C++
	Sizes []Size // at which it is timed, the smallest first
	// Setup makes the arrays for a size, which the twin takes as its pointers in that order.
	// However often the work is repeated, its numbers neither overflow nor become subnormal.
	Setup func(d *Data, n int) Work
}

// Size is the side of a grid, or the length of a list.
type Size struct {
	N      int
	Target float64 // the largest ratio to C++ that is aimed for; 0 for none
}

// Work is a job that is ready to run.
type Work struct {
	Plain, Fast func()
	Points      int       // by which times are divided
	Numbers     []float64 // the twin's other parameters, in order
	// Chaotic is set if a fused multiply-add can change a few results out of all proportion.
	Chaotic bool
}

// Solvers returns the jobs that have targets of their own.
func Solvers() []Job {
	return []Job{heatJob, grayScottJob, lbmJob, lbmInteriorJob, fdtdJob, multigridJob, multigridMaskedJob, particlesJob}
}

// Others returns the jobs from other fields, which show what a loop gets that nobody tuned for.
func Others() []Job {
	return []Job{
		blurJob, greyJob, sobelJob, convolveJob, warpJob, histogramJob,
		brightenJob, blendJob, dilateJob, halveJob, noiseJob,
		lifeJob, mandelbrotJob,
		blackScholesJob, binomialJob,
		nBodyJob, shallowWaterJob,
		upwindJob, obstacleJob, tridiagonalJob, bounceJob,
		sparseJob, matMulJob, addTransposedJob, matVecJob, shortcutJob,
		softmaxJob, kMeansJob, columnStatsJob,
		firJob, mixJob,
		eulerJob, d3q19Job, acousticJob, advectJob,
		lennardJonesJob, isingJob, tractionJob,
		hodgkinHuxleyJob,
		fftStageJob, biquadJob, gainJob,
		yuvJob, medianJob,
	}
}

// smallAndLarge returns a size that fits the cache and one that does not, with the
// target that every one of [Others] has.
func smallAndLarge(small, large int) []Size {
	const worst = 1.5
	return []Size{{small, worst}, {large, worst}}
}
