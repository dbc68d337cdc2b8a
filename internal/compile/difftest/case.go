// Package difftest compares compiled loops with the plain functions that they were made from.
//
// Its test has package random write a batch of functions into a temporary module, runs the generator,
// and builds a program that calls [Main]. That calls each function and its Fast form in many scenes:
// sizes, layouts, aliasing and values. What they return and leave in memory must agree.
//
//	go test ./internal/compile/difftest                               a quick batch
//	go test ./internal/compile/difftest -seed 1000 -batches 50        a long run, with -timeout 0
//	go test ./internal/compile/difftest -seed 1234 -functions 1 -keep DIR    one function, to look at
//	go test ./internal/compile/difftest -functions 300 -binary FILE   a program for a machine without Go
package difftest

import (
	"math"
	"reflect"

	"github.com/strided/strided"
)

// Case is a function with its Fast form.
type Case struct {
	Plain, Fast any // functions of one type
	Spec
}

// Spec says how to call a function, and how to judge it.
type Spec struct {
	Seed   uint64 // from which it was written
	Source string
	Args   []Arg
	// Rough has an entry for each result, which is set for a sum that is not exact.
	Rough []bool
	// Powers has an entry for each of the sizes of a scene. The work is at most about the product of the sizes to these powers.
	Powers []int
	// Risky is set if some values make the function panic, other than by indexing a view.
	Risky bool
}

// cost returns about how many turns a call takes, and elements it needs.
func (s *Spec) cost(sizes []int) float64 {
	total := 1.0
	for k, power := range s.Powers {
		total *= math.Pow(float64(max(sizes[k], 1)), float64(power))
	}
	for _, arg := range s.Args {
		elements := 1.0
		for _, extent := range arg.Extents {
			elements *= float64(max(extent.in(sizes), 1))
		}
		total += elements
	}
	return total
}

// Arg is a view, a slice or a value.
type Arg struct {
	Name    string
	Role    Role
	Extents []Extent // of a view or a slice
	Limit   Extent   // for Size and Index
}

// Extent is Plus, and Times the product of some of the sizes of a scene.
type Extent struct {
	Sizes       []int
	Times, Plus int
}

func (e Extent) in(sizes []int) int {
	n := e.Times
	for _, k := range e.Sizes {
		n *= sizes[k]
	}
	return n + e.Plus
}

// Role says what an argument holds.
type Role int

// The roles.
const (
	Input      Role = iota // any values
	Output                 // any values, which the function may change
	Size                   // Limit
	Index                  // integers from 0 to below Limit
	Tally                  // small integers, to which the function adds small integers
	RoughTally             // positive floats, to which the function adds positive floats
	Rough                  // receives the results of approximate functions
)

func (r Role) written() bool { return r == Output || r >= Tally }

// Element makes views of one type.
type Element struct {
	view, element reflect.Type
	wrap          func(data []byte, pitches, extents []int) (reflect.Value, error)
}

// ElementOf returns the Element for views of T.
func ElementOf[T any]() Element {
	wrap := func(data []byte, pitches, extents []int) (reflect.Value, error) {
		v, err := strided.WrapBytes[T](data, strided.Stride(pitches...), extents...)
		return reflect.ValueOf(v), err
	}
	return Element{reflect.TypeFor[*strided.View[T]](), reflect.TypeFor[T](), wrap}
}
