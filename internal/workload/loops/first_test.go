package loops

import (
	"testing"

	"github.com/strided/strided"
	"github.com/strided/strided/loop"
)

// BenchmarkFirstCall times a whole compilation, from the text of a nest to the end of its first run.
// The first call in a process also takes a page fault for each 4 KiB that it allocates.
func BenchmarkFirstCall(b *testing.B) {
	for _, c := range []struct {
		job  Job
		nest *loop.Nest
	}{{heatJob, &heatNest1}, {grayScottJob, &grayScottNest1}, {lbmJob, &lbmNest1}} {
		b.Run("job="+c.job.Name, func(b *testing.B) {
			work := c.job.Setup(NewData(strided.Right, 1), 32)
			b.ReportAllocs()
			for b.Loop() {
				*c.nest = loop.Nest{Where: c.nest.Where, Program: c.nest.Program}
				work.Fast()
			}
		})
	}
}
