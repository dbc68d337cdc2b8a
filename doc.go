// Package strided provides multidimensional arrays over strided memory: for Go
// what Kokkos::View and std::mdspan are for C++.
//
// # Views
//
// A [View] is an origin, up to [MaxRank] extents, and a pitch in bytes for each
// axis. The element at an index lives at
//
//	origin + Σ index[d]·pitch[d]
//
// A [Layout] chooses the pitches of a new view. Slicing, permuting, flipping,
// broadcasting and picking a field only change those numbers, so the result
// shares memory with the view that it came from. Every function accepts every
// layout, rank 0 (one element) and zero extents (none).
//
// # Overlap
//
// A destination may overlap its sources in any way: the result is as if every
// source were read first. A destination whose own elements overlap, such as a
// broadcast, panics. Sources must have the destination's extents; broadcasting
// is explicit.
//
// # Panics and errors
//
// A bug in the caller panics with an error that names the view's label and the
// values at fault. Every index is checked against its own axis. Bad data, a
// buffer that does not fit and failed I/O return errors.
//
// # Threads
//
// Whole-view operations use up to GOMAXPROCS threads when that pays, and may be
// called from many goroutines at once. Callbacks run concurrently only in
// [ParallelFor] and [ParallelReduce]; elsewhere they run in index order on the
// caller's goroutine. Elements are as safe to share as those of a slice.
//
// # Compiled loops
//
// A function with loops over At and Set can be marked //strided:compile, which gives it a
// twin that runs as vector code on every core. See package [github.com/strided/strided/loop].
//
// # Arithmetic
//
// Sums have the error of pairwise summation along every axis. For equal extents
// and pitches, [Sum], [Dot] and [Combine] give the same bits, NaNs aside, at any
// address, with any number of threads and on any architecture.
//
// # The binary form
//
// Views of bool, numbers, and arrays and structs of those have a portable,
// checksummed binary form. Every decoder follows one rule: a zero view is
// allocated; any other is filled in place, keeps its own label and pitches, and
// must have the stored extents. Input need not be trusted: a decoder allocates
// only what the bytes that have arrived justify. Package
// [github.com/strided/strided/checkpoint] saves whole program states.
package strided
