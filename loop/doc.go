// Package loop runs the loops that stridedgen compiles. Programs do not call it themselves: they mark a
// function, and call what go generate writes.
//
//	//go:generate go tool stridedgen
//
//	//strided:compile
//	func smooth(next, u *strided.View[float64]) {
//		for i := 1; i < u.Extent(0)-1; i++ {
//			next.Set((u.At(i-1)+u.At(i+1))/2, i)
//		}
//	}
//
// That gives smoothFast, with the same signature and the same results. In it each nest of loops over
// views is a small program, which becomes vector code for the processor and the pitches at hand, and runs on all
// threads. Statements outside the nests stay ordinary Go, as does a time loop around them. A loop that takes
// short rows in order, as for the sums of columns, is compiled with them and runs on one thread.
//
// # What compiles
//
//   - Counted loops (i < n, i <= n, range n, any fixed step), with statements between their headers, and
//     bounds that depend on outer indices. Inner loops may take their bounds from data, and may break.
//   - At, Set, Ptr, the numbered accessors and Extent, at any index: shifted, scaled, periodic, clamped, or read from data.
//   - Elements and locals that are bool, integers, floats, or structs and small arrays of those.
//   - Arrays and slices, as tables.
//   - if, else, switch, continue, and && and || that guard an index.
//   - Functions and methods of the same package, which are inlined.
//   - Conversions, all operators on numbers, min and max.
//   - From package math: Abs, Sqrt, Floor, Ceil, Trunc, Round, RoundToEven, Copysign, Signbit, Min, Max, FMA, IsNaN,
//     IsInf, Exp, Log, Pow, Sin, Cos and Tanh, and any other function of arguments that the nest does not change.
//   - Reductions into a local, by +=, -=, ++, min, max, |=, &=, ^= or setting a flag.
//   - Scatter-adds, by *v.Ptr(...) +=.
//
// Any other loop over views is an error from the generator, which says where and why.
//
// # What is promised
//
// The plain function is the specification. The Fast one leaves the bits that it leaves where Go fuses no
// multiply-add, on any layout, under any aliasing and on any number of threads. There are two exceptions: float sums that
// a nest as a whole reduces into, and scatter-adds, may be grouped differently; and Exp, Log, Pow, Sin, Cos and Tanh are within 2 ulp.
// A NaN stays a NaN, though its payload may differ.
//
// Every index is checked, and a bad one panics as At does. After a panic the views that were written are unspecified.
// If the function has changed since go generate, the Fast one panics. To notice that, the binary embeds the source
// files of the marked functions and of what they inline.
//
// With STRIDED_EXPLAIN=1 in the environment, each nest says once how it ran. The manual's page docs/loops.md has the rest.
package loop
