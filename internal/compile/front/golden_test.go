package front

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite testdata/golden/nests.txt")

func TestNestsAreAsRecorded(t *testing.T) {
	s := loadSample(t, "golden")
	require.Empty(t, s.Errors)
	var text strings.Builder
	for function, loop := range s.marked {
		nest, err := s.translate(function, loop)
		require.NoError(t, err)
		fmt.Fprintf(&text, "== %s\n%s-- bind\n%s\n", function.Name, nest.Program, strings.Join(nest.Bind, "\n"))
		fmt.Fprintf(&text, "-- turns\n%s\n", strings.Join(append(nest.Turns.Setup, nest.Turns.Header), "\n"))
		for _, r := range nest.Reductions {
			fmt.Fprintf(&text, "-- reduces into %s in %s\n", r.Target, r.Variable.Name())
		}
		for _, v := range nest.Stored {
			fmt.Fprintf(&text, "-- stores into %s\n", v.Name())
		}
		text.WriteString("\n")
	}
	const file = "testdata/golden/nests.txt"
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(text.String()), 0o644))
	}
	want, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, strings.ReplaceAll(string(want), "\r\n", "\n"), text.String())
}
