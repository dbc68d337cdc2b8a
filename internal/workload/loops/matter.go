package loops

import (
	"math"

	"github.com/strided/strided"
)

type vec3 struct{ x, y, z float64 }

func (a vec3) plus(b vec3) vec3     { return vec3{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec3) minus(b vec3) vec3    { return vec3{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec3) times(s float64) vec3 { return vec3{s * a.x, s * a.y, s * a.z} }
func (a vec3) dot(b vec3) float64   { return a.x*b.x + a.y*b.y + a.z*b.z }

// nearestImage returns the shortest form of a distance in a periodic box.
func (a vec3) nearestImage(box float64) vec3 {
	return vec3{a.x - box*math.RoundToEven(a.x/box), a.y - box*math.RoundToEven(a.y/box), a.z - box*math.RoundToEven(a.z/box)}
}

// The size is the side of a shaken cubic lattice of atoms. A point is an entry of the list of neighbours.
var lennardJonesJob = Job{"lennard_jones", smallAndLarge(8, 56), func(d *Data, n int) Work {
	const spacing, cutoff, skin, width = 1.1, 2.5, 0.3, 96
	atoms, box := n*n*n, spacing*float64(n)
	place := func(i int) float64 { return spacing*float64(i) + d.between(-0.1, 0.1) }
	force := zeros[vec3](d, atoms)
	position := filled(d, func(i int) vec3 { return vec3{place(i % n), place(i / n % n), place(i / n / n)} }, atoms)
	neighbours, counts := zeros[int32](d, atoms, width), zeros[int32](d, atoms)
	pairs := 0
	for i := range atoms {
		count := 0
		for k := range 125 {
			j := (i%n+k%5-2+n)%n + (i/n%n+k/5%5-2+n)%n*n + (i/n/n+k/25-2+n)%n*n*n
			r := position.At(i).minus(position.At(j)).nearestImage(box)
			if j != i && count < width && r.dot(r) < (cutoff+skin)*(cutoff+skin) {
				neighbours.Set(int32(j), i, count)
				count++
			}
		}
		counts.Set(int32(count), i)
		pairs += count
	}
	energy := rounded[float64](d, 1)
	return Work{
		Plain:  func() { energy.Set(lennardJones(force, position, neighbours, counts, box, cutoff), 0) },
		Fast:   func() { energy.Set(lennardJonesFast(force, position, neighbours, counts, box, cutoff), 0) },
		Points: pairs, Numbers: []float64{float64(atoms), width, box, cutoff},
	}
}}

// lennardJones finds the forces from a full list of neighbours, and returns the potential energy.
//
//strided:compile
func lennardJones(force, position *strided.View[vec3], neighbours, counts *strided.View[int32], box, cutoff float64) (energy float64) {
	for i := range position.Extent(0) {
		p := position.At(i)
		var sum vec3
		for k := range int(counts.At(i)) {
			r := p.minus(position.At(int(neighbours.At(i, k)))).nearestImage(box)
			r2 := r.dot(r)
			if r2 >= cutoff*cutoff {
				continue
			}
			inverse2 := 1 / r2
			inverse6 := inverse2 * inverse2 * inverse2
			sum = sum.plus(r.times(48 * inverse2 * inverse6 * (inverse6 - 0.5)))
			energy += 2 * inverse6 * (inverse6 - 1)
		}
		force.Set(sum, i)
	}
	return energy
}

var isingJob = Job{"ising", smallAndLarge(250, 6000), func(d *Data, n int) Work {
	const beta, seed = 0.4, 12345
	n += n % 2 // a periodic checkerboard needs an even side
	spins := filled(d, func(int) int8 { return int8(2*d.random.IntN(2) - 1) }, n, n)
	sweep := uint32(seed)
	return Work{
		Plain:  func() { ising(spins, beta, sweep); sweep++ },
		Fast:   func() { isingFast(spins, beta, sweep); sweep++ },
		Points: n * n, Numbers: []float64{float64(n), beta, seed},
	}
}}

// ising is a Metropolis sweep over a periodic lattice, one colour of the checkerboard at a time.
//
//strided:compile
func ising(spins *strided.View[int8], beta float64, sweep uint32) {
	n := spins.Extent(0)
	var chance [5]float32 // of a flip, by half the sum of the four bonds, plus two
	for k := range chance {
		chance[k] = float32(math.Exp(-4 * beta * float64(k-2)))
	}
	for colour := range 2 {
		for y := range n {
			for x := (y + colour) % 2; x < n; x += 2 {
				s := spins.At(y, x)
				field := spins.At((y+n-1)%n, x) + spins.At((y+1)%n, x) + spins.At(y, (x+n-1)%n) + spins.At(y, (x+1)%n)
				if hashed(uint32(y*n+x), sweep) < chance[s*field/2+2] {
					spins.Set(-s, y, x)
				}
			}
		}
	}
}

// hashed returns a number in [0, 1).
func hashed(site, sweep uint32) float32 {
	h := site + sweep*0x9e3779b9
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return float32((h^h>>16)>>8) / (1 << 24)
}

var tractionJob = Job{"traction", smallAndLarge(2000, 800_000), func(d *Data, n int) Work {
	out, stress, normal := zeros[float64](d, n, 3), uniform[float64](d, -1, 1, n, 3, 3), uniform[float64](d, -1, 1, n, 3)
	return Work{
		Plain:  func() { traction(out, stress, normal) },
		Fast:   func() { tractionFast(out, stress, normal) },
		Points: n, Numbers: []float64{float64(n)},
	}
}}

// traction multiplies each point's own 3×3 matrix by its vector.
//
//strided:compile
func traction(out, stress, normal *V64) {
	for p := range out.Extent(0) {
		for i := range 3 {
			sum := 0.0
			for j := range 3 {
				sum += stress.At(p, i, j) * normal.At(p, j)
			}
			out.Set(sum, p, i)
		}
	}
}
