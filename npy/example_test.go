package npy_test

import (
	"bytes"
	"fmt"

	"github.com/strided/strided"
	"github.com/strided/strided/npy"
)

func Example() {
	var file bytes.Buffer
	fmt.Println(npy.Write(&file, strided.Of([][2]int32{{1, 2}, {3, 4}})))
	fmt.Println(npy.Read[float64](&file)) // int32 fits in float64
	// Output:
	// <nil>
	// [[1 2]
	//  [3 4]] <nil>
}
