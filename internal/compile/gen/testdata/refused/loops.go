package refused

import (
	"fmt"
	"math"
	"runtime"
)

//strided:compile
func gaussSeidel(u *V, n int) {
	for range 10 {
		for i := 1; i < n; i++ { // want: (?s)u.Set\(\.\.\., i, j\) at loops.go:14 writes an element that u.At\(i - 1, j\) at loops.go:14 reads in another turn; write to a second view.*indexes the store at loops.go:14
			for j := 1; j < n; j++ {
				u.Set(u.At(i-1, j), i, j)
			}
		}
	}
}

//strided:compile
func row(u *V, i int) {
	for j := range u.Extent(1) {
		u.Set(u.At(i-1, j), i, j)
	}
}

//strided:compile
func throughCall(u *V) {
	for i := 1; i < u.Extent(0); i++ { // want: cannot stay Go around its inner loops
		k := i
		row(u, k)
	}
}

//strided:compile
func sameCell(u, v *V) {
	for i := range u.Extent(0) { // want: writes in another turn; give each turn its own elements
		v.Set(u.At(i), 0)
	}
}

//strided:compile
func substitute(x, l *V) {
	for i := range x.Extent(0) { // want: x.Set\(\.\.\., i\) at \S+ writes an element that x.At\(j\)
		s := 0.0
		for j := range i {
			s += l.At(i, j) * x.At(j)
		}
		x.Set(s, i)
	}
}

//strided:compile
func search(u *V) {
	for i := range u.Extent(0) {
		if u.At(i) < 0 {
			break // want: break leaves the outermost loop
		}
		u.Set(0, i)
	}
}

//strided:compile
func effect(u *V) {
	for i := range u.Extent(0) {
		for j := range u.Extent(1) {
			fmt.Println(u.At(i, j)) // want: cannot compile the loop at loops.go:\d+: .*Println
		}
	}
}

// The outer loop must not stay Go, with a call of package loop for each row.
//
//strided:compile
func rows(out, u *V) {
	for i := range u.Extent(0) {
		s := 0.0
		for j := range u.Extent(1) {
			s += u.At(i, j)
		}
		out.Set(math.Gamma(s), i) // want: Gamma
	}
}

//strided:compile
func shortRows(u *V) (total float64) {
	for i := range u.Extent(0) {
		s := 0.0
		for j := range 3 {
			s += u.At(i, j)
		}
		total += math.Gamma(s) // want: Gamma
	}
	return total
}

func slow(u *V) {
	for i := range u.Extent(0) {
		u.Set(u.At(i)/2, i)
	}
}

func indirect(u *V) { slow(u) }

func plainForm(u *V) { zero(u) }

var slowLiteral = func(u *V) { slow(u) }

//strided:compile
func unmarked(u *V) {
	zero(u)
	slow(u)        // want: slow loops over views, and would not be compiled; mark it with //strided:compile at loops.go:\d+
	plainForm(u)   // want: plainForm loops over views
	slowLiteral(u) // want: declare it as a function
	for range u.Extent(0) {
		indirect(u) // want: (?s)indirect loops over views.*the loop at loops.go:\d+ stays Go, because
	}
}

//strided:compile
func iterators(u *V) (s float64) {
	for x := range u.Values() { // want: cannot compile the loop
		s += x
	}
	all := u.All()
	for _, x := range all { // want: cannot compile the loop
		s += x
	}
	return s
}

//strided:compile
func closures(u *V, visit func(*V, int)) (s float64) {
	get := u.At
	for i := range u.Extent(0) {
		s += get(i) // want: cannot compile the loop
	}
	for i := range u.Extent(0) {
		visit(u, i) // want: cannot compile the loop
	}
	func() {
		for i := range u.Extent(0) {
			fmt.Println(u.At(i)) // want: Println
		}
	}()
	return s
}

//strided:compile
func constrained(u *V) {
	scale := float64(taggedScale) // outside the nest, so it is not folded
	for i := range u.Extent(0) {
		u.Set(scale*taggedPoint(u.At(i)), i)
	}
}

//strided:compile
func system(u *V) { // want: uses runtime.GOOS, which differs between systems
	for i := range u.Extent(0) {
		u.Set(float64(len(runtime.GOOS)), i)
	}
}

//strided:compile
func refusedInside(v *V) {
	for i := range v.Extent(0) {
		for j := range v.Extent(1) {
			v.Set(real(complex(v.At(i, j), 1)), i, j) // want: ^[^\n]*real does not compile[^\n]*$
		}
	}
}

//strided:compile
func runningSum(v *V) {
	for i := 1; i < v.Extent(0); i++ { // want: v.Ptr\(i\) at .* writes an element that v.At
		*v.Ptr(i) += v.At(i - 1)
	}
}

//strided:compile
func fromRows(v *V, rows [][]float64) {
	for i, row := range rows {
		for j, x := range row { // want: (?s)chosen by an index.*put the inner loops in a marked function
			v.Set(x, i, j)
		}
	}
}
