package strided_test

import (
	"testing"

	"github.com/strided/strided/internal/workload"
)

// Each benchmark reports its ratio to a baseline taken in the same run, and the
// target for that ratio. The jobs are in package workload, so that they index from
// another package, and so that the comparison with peers runs the same ones.

func BenchmarkIndexing(b *testing.B)    { workload.Benchmark(b, workload.Indexing()) }
func BenchmarkCopies(b *testing.B)      { workload.Benchmark(b, workload.Copies()) }
func BenchmarkArithmetic(b *testing.B)  { workload.Benchmark(b, workload.Arithmetic()) }
func BenchmarkReductions(b *testing.B)  { workload.Benchmark(b, workload.Reductions()) }
func BenchmarkSmall(b *testing.B)       { workload.Benchmark(b, workload.Small()) }
func BenchmarkDerivatives(b *testing.B) { workload.Benchmark(b, workload.Derivatives()) }
func BenchmarkFiles(b *testing.B)       { workload.Benchmark(b, workload.Files()) }
func BenchmarkSmallThings(b *testing.B) { workload.Benchmark(b, workload.SmallThings()) }
