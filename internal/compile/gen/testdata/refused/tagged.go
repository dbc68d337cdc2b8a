//go:build !never

package refused

const taggedScale = 2

func taggedPoint(x float64) float64 { return 2 * x } // want: taggedPoint is used by a compiled loop of the function at loops.go:\d+, but tagged.go has a build constraint

//strided:compile
func tagged() {} // want: tagged.go has a build constraint
