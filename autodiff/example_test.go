package autodiff_test

import (
	"fmt"

	"gonum.org/v1/gonum/num/dual"

	"github.com/strided/strided"
	"github.com/strided/strided/autodiff"
)

func Example() {
	p := autodiff.New(strided.Right, 4, 4)
	p.Fill(dual.Number{Real: 3, Emag: 1}) // x = 3
	autodiff.Mul(p, p, p)
	sum := autodiff.Sum(p)
	fmt.Println(sum.Real, sum.Emag) // 16x², and its derivative
	// Output: 144 96
}
