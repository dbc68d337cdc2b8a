package strided_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestImportsStaySmall(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	const root = `github.com/strided/strided|golang.org/x/(exp|sys)`
	for pkg, allowed := range map[string]string{
		".":            root,
		"./checkpoint": root + `|github.com/(fxamacker/cbor/v2|x448/float16|gofrs/flock|klauspost/compress|KimMachineGun/automemlimit|pbnjay/memory)`,
	} {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", pkg).Output()
		require.NoError(t, err)
		for module := range strings.FieldsSeq(string(out)) {
			assert.Regexp(t, "^("+allowed+")$", module, pkg)
		}
	}
}
