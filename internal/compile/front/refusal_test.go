package front

import (
	"go/ast"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestRefusals wants each error on a line that ends in "// refused:" and a part of the reason.
func TestRefusals(t *testing.T) {
	s := loadSample(t, "refused")
	type line struct {
		file   string
		number int
	}
	reasons := map[line]string{}
	for _, file := range s.Syntax {
		for _, group := range file.Comments {
			if reason, ok := strings.CutPrefix(group.List[0].Text, "// refused: "); ok {
				at := s.Fset.Position(group.Pos())
				reasons[line{at.Filename, at.Line}] = reason
			}
		}
	}
	for function, loop := range s.marked {
		t.Run(function.Name.Name, func(t *testing.T) {
			refusal := s.refusal(t, function, loop)
			want := reasons[line{refusal.Pos.Filename, refusal.Pos.Line}]
			require.NotEmpty(t, want, "on the wrong line: %v", refusal)
			assert.Contains(t, refusal.Reason, want)
			assert.Contains(t, refusal.Reason, "; ", "there is no advice")
			assert.NotContains(t, refusal.Reason, "%!")
		})
	}
}

func TestRefusalNamesTheCallsThatLeadToIt(t *testing.T) {
	s := loadSample(t, "refused")
	for function, loop := range s.marked {
		if function.Name.Name != "printsInAHelper" {
			continue
		}
		refusal := s.refusal(t, function, loop)
		assert.Equal(t, "calls.go", filepath.Base(refusal.Pos.Filename))
		assert.Regexp(t, `^.*calls.go:\d+:\d+: fmt.Println is in .*\n\tin show, called at .*calls.go:\d+:\d+\n\tin report, called at .*calls.go:\d+:\d+$`, refusal.Error())
		return
	}
	assert.Fail(t, "the function is missing")
}

func (s sample) refusal(t *testing.T, function *ast.FuncDecl, loop ast.Stmt) (refusal *Error) {
	t.Helper()
	_, err := s.translate(function, loop)
	require.ErrorAs(t, err, &refusal)
	return refusal
}
