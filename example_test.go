package strided_test

import (
	"fmt"

	"github.com/strided/strided"
)

func Example() {
	v := strided.New[float64](strided.Right, 3, 4)
	v.FillFunc(func(i []int) float64 { return float64(10*i[0] + i[1]) })
	v.Set(-1, 2, 3)

	corner := v.Slice(strided.Range(1, 3), strided.Range(2, 4)) // shares v's memory
	strided.Copy(corner, corner.Transpose())                    // overlap is fine
	fmt.Printf("%.1f\n%v\n", v, strided.Sum(corner))
	// Output:
	// [[ 0.0  1.0  2.0  3.0]
	//  [10.0 11.0 12.0 22.0]
	//  [20.0 21.0 13.0 -1.0]]
	// 46
}

func ExampleLayout() {
	for _, l := range []strided.Layout{strided.Right, strided.Left, strided.Right.Padded(128)} {
		fmt.Println(l, strided.New[float32](l, 42, 10, 2).Pitches())
	}
	// Output:
	// Right [80 8 4]
	// Left [4 168 1680]
	// Right.Padded(128) [1280 128 4]
}

func ExampleWrap() {
	pixels := []uint8{1, 2, 3, 255, 4, 5, 6, 255}
	rgb, err := strided.Wrap(pixels, strided.Stride(4, 1), 2, 3)
	fmt.Println(rgb.Transpose(), err)
	// Output:
	// [[1 4]
	//  [2 5]
	//  [3 6]] <nil>
}

func ExampleAt2() {
	v := strided.New[int](strided.Left, 2, 300)
	strided.Set2(v, 7, int8(1), uint64(299))
	fmt.Println(strided.At2(v, uint8(1), 299))
	// Output: 7
}

func ExampleView_Slice() {
	v := strided.Of([]int{0, 1, 2, 3, 4, 5, 6})
	fmt.Println(v.Slice(strided.Range(2, 5)), v.Slice(strided.Trim(1, 1).Step(2)), v.Slice(strided.Index(3)), v.Flip(0))
	// Output: [2 3 4] [1 3 5] 3 [6 5 4 3 2 1 0]
}

func ExampleView_Broadcast() {
	m := strided.New[int](strided.Right, 2, 3)
	strided.Add(m, strided.Of([]int{1, 2, 3}).Broadcast(2, 3), strided.Of([]int{10, 20}).InsertAxis(1, 3))
	fmt.Println(m)
	// Output:
	// [[11 12 13]
	//  [21 22 23]]
}

func ExampleField() {
	type Particle struct{ X, Mass float64 }
	particles := strided.Of([]Particle{{0, 1}, {4, 3}})
	x := strided.Field(particles, func(p *Particle) *float64 { return &p.X })
	mass := strided.Field(particles, func(p *Particle) *float64 { return &p.Mass })
	fmt.Println(strided.Dot(x, mass) / strided.Sum(mass))
	// Output: 3
}

func ExampleCombine() {
	u, next := strided.Of([]float64{0, 0, 8, 0, 0}), strided.New[float64](strided.Right, 5)
	strided.Combine(next.Slice(strided.Trim(1, 1)),
		strided.Scaled(0.25, u.Slice(strided.Trim(0, 2))),
		strided.Scaled(0.5, u.Slice(strided.Trim(1, 1))),
		strided.Scaled(0.25, u.Slice(strided.Trim(2, 0))))
	fmt.Println(next)
	// Output: [0 2 4 2 0]
}

func ExampleConvert() {
	bytes := strided.New[uint8](strided.Right, 3)
	strided.Convert(bytes, strided.Of([]float32{-5, 99.9, 300}))
	fmt.Println(bytes)
	// Output: [  0  99 255]
}

func ExampleSumAxes() {
	image, _ := strided.Wrap([]uint8{200, 100, 250, 50}, strided.Right, 2, 2)
	columns := strided.New[int](strided.Right, 2)
	strided.SumAxes(columns, image, 0)
	fmt.Println(columns)
	// Output: [450 150]
}

func ExampleParallelReduce() {
	v := strided.New[float64](strided.Right, 1000, 50)
	strided.ParallelFor(v.Extent(0), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			v.Row(i)[0] = float64(i)
		}
	})
	sum := func(lo, hi int) float64 { return strided.Sum(v.Slice(strided.Range(lo, hi))) }
	fmt.Println(strided.ParallelReduce(v.Extent(0), sum, func(a, b float64) float64 { return a + b }))
	// Output: 499500
}

func ExampleView_UnmarshalBinary() {
	ring := strided.Of([]int{0, 1, 2, 3, 0})
	message, _ := ring.Slice(strided.Index(3)).MarshalBinary()
	err := ring.Slice(strided.Index(0)).UnmarshalBinary(message) // into the ghost cell
	fmt.Println(ring, err)
	// Output: [3 1 2 3 0] <nil>
}

func ExampleDynamic() {
	d := strided.NewDynamic[int](2, 0)
	d.Append(1)
	first := d.Ptr(0)
	d.Append(2, 3, 4, 5)
	*first = 9
	fmt.Println(d)
	// Output: [9 2 3 4 5]
}
