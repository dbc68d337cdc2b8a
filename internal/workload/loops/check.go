package loops

import (
	"bytes"
	"fmt"
	"math"

	"github.com/strided/strided"
)

// Check runs the plain function and the Fast one once each, on equal data, and returns an error
// unless they leave the same bits in every array. Those that are Rounded need only be close.
func (j Job) Check(layout strided.Layout, n int, seed uint64) error {
	plain, fast := NewData(layout, seed), NewData(layout, seed)
	j.Setup(plain, n).Plain()
	work := j.Setup(fast, n)
	work.Fast()
	for i, array := range plain.Arrays {
		want, got := array.Bytes(), fast.Arrays[i].Bytes()
		if bytes.Equal(want, got) {
			continue
		}
		err := array.Differs(want, got, work.Chaotic)
		if err != nil {
			return fmt.Errorf("array %d after the Fast function: %w", i, err)
		}
		if !array.Rounded && !goFuses() {
			return fmt.Errorf("array %d after the Fast function: it is close, but has other bits", i)
		}
	}
	return nil
}

// nearOne has a square that must be rounded. It is a variable so that the square is not folded.
var nearOne = math.Nextafter(1, 2)

// goFuses reports whether this build fuses multiply-adds, and so has no one answer for the plain loop's bits.
func goFuses() bool { return nearOne*nearOne+(-1-0x1p-51) != 0 }
