package front

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestNestsMeanWhatTheirLoopsDo runs each function of the corpus with its loop as it is, as an interpreted nest, and
// as ranges of turns. The mark of each says how that must end: "compiled", "plain" (Bind hands over to the loop), or "panics".
func TestNestsMeanWhatTheirLoopsDo(t *testing.T) {
	s := loadSample(t, "corpus")
	require.Empty(t, s.Errors)
	c := corpus{sample: s, copies: map[string]string{}}
	want := map[string]string{}
	for function, loop := range s.marked {
		nest, err := s.translate(function, loop)
		if assert.NoError(t, err) {
			c.add(t, function, loop, nest)
			want[function.Name.Name] = mark(function)
		}
	}
	var got map[string]string
	require.NoError(t, json.Unmarshal(c.run(t), &got))
	for name, outcome := range want {
		assert.Equal(t, outcome, got[name], name)
	}
}

// corpus adds to each file copies of its functions, in which the loops are translated.
type corpus struct {
	sample
	copies map[string]string // by the name of the file
}

func (c corpus) source(t *testing.T, from, to token.Pos) string {
	file := c.Fset.File(from)
	text, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	return string(text[file.Offset(from):file.Offset(to)])
}

func (c corpus) add(t *testing.T, function *ast.FuncDecl, loop ast.Stmt, nest *Nest) {
	var body *ast.BlockStmt
	inner, _ := unlabel(loop)
	switch inner := inner.(type) {
	case *ast.ForStmt:
		body = inner.Body
	case *ast.RangeStmt:
		body = inner.Body
	}
	var text strings.Builder
	write := func(lines ...string) { text.WriteString(strings.Join(lines, "\n") + "\n") }
	write(fmt.Sprintf("var _ = register(%q, %[1]s, func", function.Name.Name) + c.source(t, function.Name.End(), loop.Pos()))
	write(fmt.Sprintf("switch call := loop.Bind(%q, func(call *loop.Call) {", nest.Program))
	write(nest.Bind...)
	write("}); call.Run() {", "case loop.Compiled:")
	for i, r := range nest.Reductions {
		write(fmt.Sprintf("loop.Result(call, %d, &%s)", i, r.Target))
	}
	write("case loop.Threaded:")
	write(nest.Turns.Setup...)
	write("call.Spread(func(partLo, partHi int) {", c.source(t, loop.Pos(), inner.Pos())+nest.Turns.Header, c.source(t, body.Pos(), body.End()), "}})")
	write("default:", c.source(t, loop.Pos(), loop.End()), "}")
	write(c.source(t, loop.End(), function.End()) + ")")
	c.copies[c.Fset.File(loop.Pos()).Name()] += text.String()
}

// run builds and runs the corpus with the copies, and returns what it prints.
func (c corpus) run(t *testing.T) []byte {
	folder := t.TempDir()
	write := func(name, text string) string {
		name = filepath.Join(folder, filepath.Base(name))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
		return name
	}
	replaced := map[string]string{}
	for name, copies := range c.copies {
		original, err := os.ReadFile(name)
		require.NoError(t, err)
		header := `package main; import "` + filepath.ToSlash(filepath.Dir(c.PkgPath)) + `/loop"`
		replaced[name] = write(name, strings.Replace(string(original), "package main", header, 1)+copies)
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": replaced})
	require.NoError(t, err)
	// With these flags it builds sooner, and fuses no multiply-add on any processor.
	command := exec.Command("go", "run", "-gcflags=-N -l -d=fmahash=qn", "-overlay", write("overlay.json", string(overlay)), "./testdata/corpus")
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	require.NoError(t, err, complaints.String())
	return output
}
