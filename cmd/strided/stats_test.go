package main

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/mem"
)

func TestMeansOfTheLargestNumbersStayFinite(t *testing.T) {
	const most = math.MaxFloat64
	var pixel cell
	var same, opposite statistics
	for n := 1; n <= 200; n++ {
		pixel.add(most)
		require.InDelta(t, most, pixel.mean, 0, "of %d", n)

		same.join(n, -most, 0)
		require.InDelta(t, -most, same.mean, 0, "of %d blocks", n)

		opposite.join(2*n, 0, most)
		require.InEpsilon(t, most, opposite.deviation, 1e-12, "of %d blocks", n)

		var block statistics
		var numbers column
		numbers.load(part{kind: mem.Float64, count: 1, stride: 8}, bytes.Repeat(le.AppendUint64(nil, math.Float64bits(most)), n), 8)
		block.add(&numbers)
		require.InEpsilon(t, most, block.mean, 1e-15, "of a block of %d", n)
	}
}
