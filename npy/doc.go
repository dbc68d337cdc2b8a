// Package npy reads and writes NumPy's .npy and .npz files.
//
// It reads versions 1 to 3, in both byte orders. Fortran order becomes a Left view,
// with no transposing. A stored type that converts to T without loss is converted,
// such as float16 or int32 to float64; any other is an error that names both.
//
// Structured types are struct elements. A field matches by the name in its tag,
// `npy:"name"`, or else by its own, whose case is ignored unless that is ambiguous.
// Elements that are Go arrays stand for the last axes: a View[[3]float32] of N
// elements is an array of shape (N, 3).
//
// Pickles, strings, dates and ranks above 8 are errors that say what the file holds.
// Errors about a file wrap those of package strided, such as [strided.ErrType].
package npy
