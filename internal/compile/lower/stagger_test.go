package lower

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/ir"
)

// checkedKernel returns the trial's kernel, once it has given the plain loop's result.
func (c *trial) checkedKernel(t *testing.T) *ir.Program {
	k := c.nest.Kernel(&c.shape)
	frame, _ := c.frame(c.nest.Frame.Words)
	requireSame(t, c.plainEnding(t), c.ending(func() ([]uint64, bool) { return nil, c.interpret(t, k, frame).Trapped }))
	return k
}

// roots returns a body that takes some square roots in a row, and adds the result to what it started from.
func roots(count int, into string) string {
	body := "x = load float64 a[i, j]\n"
	name := func(n int) string { return "x" + strings.Repeat("r", n) }
	for n := range count {
		body += name(n+1) + " = sqrt float64 " + name(n) + "\n"
	}
	return body + "sum = add float64 x, " + name(count) + "\nstore " + into + "[i, j], sum"
}

func TestLongChainsAreStaggered(t *testing.T) {
	for name, want := range map[string]struct {
		body           string
		carried, reads int
	}{
		"short":    {roots(2, "b"), 0, 1},
		"long":     {roots(6, "b"), 1, 2}, // x is read again
		"in place": {roots(6, "a"), 2, 1}, // x is carried too
	} {
		t.Run(name, func(t *testing.T) {
			counts := census(firstVectorLoop(overSquare(want.body).checkedKernel(t)).Body)
			assert.Equal(t, want.carried, counts[ir.Set])
			assert.Equal(t, want.reads, counts[ir.Read])
		})
	}
}

func TestFewRowsAreReadTwice(t *testing.T) {
	for rows, carried := range map[int]int{12: 1, 13: 0} {
		loads, sums := "s0 = load float64 a[i, j]\n", ""
		for row := range rows {
			loads += fmt.Sprintf("y%d = load float64 a[%[1]d, j]\ns%d = add float64 s%[1]d, y%[1]d\n", row, row+1)
			sums += fmt.Sprintf("t%d = add float64 t%d, y%[2]d\n", row+1, row)
		}
		chain := fmt.Sprintf("r0 = sqrt float64 s%d\n", rows)
		for n := range 8 {
			chain += fmt.Sprintf("r%d = sqrt float64 r%d\n", n+1, n)
		}
		c := overSquare(loads + chain + "t0 = sqrt float64 r8\n" + sums + fmt.Sprintf("store b[i, j], t%d", rows))
		assert.Equal(t, carried, census(firstVectorLoop(c.checkedKernel(t)).Body)[ir.Set], "%d rows", rows)
	}
}

func TestReadsStayBehindTheStoresAndChecksOfTheirTurn(t *testing.T) {
	chainFromK := strings.Replace(roots(6, "b"), "a[i, j]", "a[i, k]", 1)
	overSquare("store a[i, j], float64 2.0\nk = max int64 j, 0\n" + chainFromK).checkedKernel(t)

	// The bits of floats are wild indices, which the interpreter refuses to follow.
	overSquare("k = load int64 b[i, j]\n" + chainFromK).checkedKernel(t)
}

func TestAddsThatMeetAreNotStaggered(t *testing.T) {
	c := overSquare(`x = load int64 a[i, j]
		left = add int64 j, -1
		k = max int64 left, 0
		addto b[i, k], x
		addto b[i, j], x`)
	c.shape.Target = wideTarget
	c.shape.Target.Overlap = 0
	body := firstVectorLoop(c.checkedKernel(t)).Body
	require.True(t, slices.ContainsFunc(body, func(in *ir.Instr) bool { return in.Op == ir.Write }), "the adds are whole vectors")
}
