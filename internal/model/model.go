// Package model is the plain nested-loop model that tests judge views by. It
// knows nothing of pitches: an array is a list of positions in a flat slice.
package model

import (
	"iter"
	"slices"
)

// Array is where each element of a view lies in its backing slice.
type Array struct {
	Extents []int
	Cells   []int // in index order
}

// Indices yields every index of some extents, the last fastest, with its number.
func Indices(extents []int) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		index := make([]int, len(extents))
		for n := range Len(extents) {
			rest := n
			for axis := len(extents) - 1; axis >= 0; axis-- {
				index[axis], rest = rest%extents[axis], rest/extents[axis]
			}
			if !yield(n, index) {
				return
			}
		}
	}
}

// Len returns the product of extents.
func Len(extents []int) int {
	n := 1
	for _, extent := range extents {
		n *= extent
	}
	return n
}

// Number returns the place of an index in index order.
func Number(extents, index []int) int {
	n := 0
	for axis, i := range index {
		n = n*extents[axis] + i
	}
	return n
}

// Flat returns the array whose cells are 0, 1, 2 and so on.
func Flat(extents []int) Array {
	a := Array{slices.Clone(extents), make([]int, Len(extents))}
	for n := range a.Cells {
		a.Cells[n] = n
	}
	return a
}

// Remap returns the array of the given extents that has, at each index, a's
// element at from(index). from may change the slice that it is given.
func (a Array) Remap(extents []int, from func(index []int) []int) Array {
	result := Array{slices.Clone(extents), make([]int, Len(extents))}
	scratch := make([]int, 0, len(extents)+1)
	for n, index := range Indices(extents) {
		result.Cells[n] = a.Cells[Number(a.Extents, from(append(scratch, index...)))]
	}
	return result
}

// Range keeps count indices of an axis, from first on, with a step of any sign.
func (a Array) Range(axis, first, count, step int) Array {
	extents := slices.Clone(a.Extents)
	extents[axis] = count
	return a.Remap(extents, func(index []int) []int {
		index[axis] = first + index[axis]*step
		return index
	})
}

// Permute makes axis d what axes[d] was.
func (a Array) Permute(axes []int) Array {
	extents, old := make([]int, len(axes)), make([]int, len(axes))
	for d, axis := range axes {
		extents[d] = a.Extents[axis]
	}
	return a.Remap(extents, func(index []int) []int {
		for d, axis := range axes {
			old[axis] = index[d]
		}
		return old
	})
}

// Values returns the elements in index order.
func Values[T any](a Array, backing []T) []T {
	values := make([]T, len(a.Cells))
	for n, cell := range a.Cells {
		values[n] = backing[cell]
	}
	return values
}
