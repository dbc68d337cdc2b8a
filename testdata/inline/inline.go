// Package inline calls the accessors as a user's package would.
package inline

import "github.com/strided/strided"

type view = *strided.View[float64]

func Methods(v view, i, j, k int) { v.Set(v.At(i, j, k)+*v.Ptr(k, j, i), i, i, i) }

func HighRank(v view, i, j int) float64 { return v.At(i, j, i, j, i, j, i, j) }

func Numbered(v view, i int8, j uint64, k int) { strided.Set3(v, strided.At1(v, j), i, j, k) }

func NumberedHighRank(v view, i int8, j uint64) {
	strided.Set8(v, strided.At8(v, i, j, i, j, i, j, i, j), j, i, j, i, j, i, j, i)
}

func Generic[T strided.Real](v *strided.View[T], i, j int) {
	v.Set(strided.At2(v, j, i)+v.At(i, j), i, i)
}

var Instance = Generic[float32]

func Subview(v view, i int) float64 { return v.Slice(strided.Index(i)).At(i) }

func Dynamic(d *strided.Dynamic[float64], i int) { d.Set(d.At(i)+*d.Ptr(i + 1), i) }

func Row(v view, i, j int) []float64 { return v.Row(i, j) }
