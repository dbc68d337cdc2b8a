package mistyped

import (
	"os" // want: "os" imported and not used

	"example.invalid/absent" // want: could not import example.invalid/absent
)

//strided:compile
func step(x missing) int { // want: undefined: missing$
	absent.Do()
	return "one" // want: cannot use "one" \(untyped string constant\) as int value in return statement
}

type grid struct{ stepFast int }

//strided:compile
func (g *grid) step() {} // want: needs the name stepFast, which a field has

var (
	_ = stepFast(1)
	_ = otherFast(1) // want: undefined: otherFast
)
