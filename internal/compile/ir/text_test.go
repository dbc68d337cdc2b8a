package ir

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const nestText = `version 1
view next rank 2
view u rank 2
view one rank 0
slice "m[k].weights"
array cx len 9
param u.Extent(0) int64
param "n * 2" int64
param change float64
param θ float32

change#2 = var float64 change
for i from 1 below u.Extent(0) {
	v1 = add int64 i, -1
	sum = var float32 0.0
	for j from 0 below "n * 2" {
		v2 = load float64 u[v1, j]+8
		v3 = lt float64 v2, 0.5
		if v3 rare {
			v4 = exp float64 v2
			store next[i, j], v4
			break
		}
		v5 = select float64 v3, v4, NaN(0x7ff8000000000001)
		fold max change#2, v5
		fold add sum, θ
	}
	for j#2 from 0 below 9 {
		v6 = load int64 cx[j#2]
		check v6, 2
		v7 = ne int64 v6, 0
		require v7 fault=divide
		v8 = lookup float32 v6 table=[0.1, -Inf]
		v9 = get float32 sum
		v10 = pick float32 v6, v8, v9, -0.0
		addto "m[k].weights"[v6], v10
		set sum, 1e-45
	}
	store one[]+1, uint8 255
}
return change#2
`

const kernelText = `version 1
param base int64
param n int64

v1 = iota int64x4
v2 = splat int64x4 n
for i from 0 below n step=4 {
	v3 = splat int64x4 i
	v4 = add int64x4 v3, v1
	v5 = lt int64x4 v4, v2
	v6 = read float64x4 base, i, v5 offset=-16 scale=8 step=8 prefix
	v7 = fastest min float64x4 v6, 1.0
	v8 = gather float64x4 base, v4, v5 scale=8
	write v7, base, i scale=8 step=8 stream
	scatteradd v8, base, int32x4 3 scale=8
	v9 = lane float64 v7 lane=2
	output v9 word=2
	trap v5, v4 site=3
	spend 10
}
`

func TestTextSurvivesARoundTrip(t *testing.T) {
	for name, text := range map[string]string{"nest": nestText, "kernel": kernelText} {
		t.Run(name, func(t *testing.T) {
			p, err := Parse(text)
			require.NoError(t, err)
			require.NoError(t, p.Verify())
			require.Equal(t, text, p.String())
		})
	}
}
