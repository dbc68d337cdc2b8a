package gen

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestProgramsInTheDocsRun(t *testing.T) {
	m := newModule(t, "")
	for _, page := range []string{"README.md", "docs/loops.md"} {
		program := regexp.MustCompile("(?s)```go\r?\n(package main[^`]*//strided:compile[^`]*)```").FindStringSubmatch(module{t, "../../.."}.read(page))
		require.NotNil(t, program, page)
		folder := strings.TrimSuffix(filepath.Base(page), ".md")
		m.write(filepath.Join(folder, "main.go"), program[1])
		require.NoError(t, Generate(m.path(folder)))
		m.mustGo("run", "./"+folder)
	}
}
