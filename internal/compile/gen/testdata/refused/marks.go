// Package refused has code that the generator refuses. A comment "want" gives the message for its line;
// "want below" gives that for the line after the next.
package refused

import "github.com/strided/strided"

type V = strided.View[float64]

// want below: misplaced //strided:compile: put it on the line right above

//strided:compile

func detached() {}

// want below: misplaced

//strided:compile
var literal = func() {}

func inside() {
	// want below: misplaced

	//strided:compile
}

// want below: misspelt mark: write exactly //strided:compile

// strided:compile
func spaced() {}

// want below: misspelt mark

/*Strided: compiled*/
func block() {}

// want below: misspelt mark

//stride:compile
func short() {}

// want below: unknown directive //strided:inline: the only one is //strided:compile

//strided:inline
func unknown() {}

func prose() {
	// Strided computation
	// strided: index 7 out of range
	// //strided:compile
}

//strided:compile
func init() {} // want: nothing can call it

//strided:compile
func bodiless() // want: it has no body

//strided:compile
func idle(u *V) (n int) { // want: idle has no loop over the elements of a view
	for range u.Extent(0) {
		n++
	}
	return n
}

//strided:compile
func zero(u *V) {
	for i := range u.Extent(0) {
		u.Set(0, i)
	}
}

//strided:compile
func hidden(u *V, zeroFast int) {
	zero(u) // want: something else named zeroFast hides the compiled form of zero
}

type inner struct{ u *V }

//strided:compile
func (x inner) clear() { zero(x.u) }

type outer struct{ inner }

func (outer) clearFast() {}

//strided:compile
func hiddenMethod(x outer) {
	x.clear() // want: something else named clearFast hides
}
