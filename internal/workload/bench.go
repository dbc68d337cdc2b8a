package workload

import (
	"runtime"
	"testing"
	"time"
)

// Benchmark runs each job beside its baseline, and reports the ratio of their
// best times.
func Benchmark(b *testing.B, jobs []Job) {
	for _, job := range jobs {
		b.Run(job.Name, func(b *testing.B) {
			pair := job.Setup(b.TempDir())
			runtime.GC()
			best := Best(300*time.Millisecond, pair.Before, pair.Ours, pair.Baseline)
			b.SetBytes(int64(pair.Bytes))
			b.ReportAllocs()
			for b.Loop() {
				if pair.Before != nil {
					b.StopTimer()
					pair.Before()
					b.StartTimer()
				}
				pair.Ours()
			}
			b.ReportMetric(best[1]*1e9, "baseline-ns")
			b.ReportMetric(best[0]/best[1], "ratio")
			b.ReportMetric(job.Target, "target")
		})
	}
}
