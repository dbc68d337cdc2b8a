package kernel

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The loops are tested through the root package, against a model, at every level.

//go:noinline
func growStack(depth int) byte {
	var frame [1024]byte
	if frame[depth] = 1; depth == 0 {
		return 1
	}
	return growStack(depth-1) + frame[depth/2]
}

func TestUnescapedPointersFollowTheStack(t *testing.T) {
	var group sync.WaitGroup
	group.Go(func() { // on a new, small stack
		var x [4]int
		p := Unescaped(&x[1])
		growStack(200)
		*p = 7
		assert.Equal(t, 7, x[1])
	})
	group.Wait()
}
