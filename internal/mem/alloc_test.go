package mem

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLargeViewsStartAtLinesOfTheirOwn(t *testing.T) {
	seen := map[uintptr]bool{}
	for i := range 8 {
		d := Row(TypeFor[float32](), nil, minStaggered)
		if i%2 == 0 {
			d.Allocate()
		} else {
			d.AllocateToFill()
		}
		clear(BytesAt(d.Origin, d.Bytes())) // which the race detector's build checks to lie in one allocation
		within := uintptr(d.Origin) % 4096
		assert.Zero(t, within%64)
		assert.False(t, seen[within], within)
		seen[within] = true
	}
}
