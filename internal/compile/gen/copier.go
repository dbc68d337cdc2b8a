package gen

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// copier copies parts of a file, with their comments and layout, and with some edits.
type copier struct {
	file  *file
	edits []edit
}

type edit struct {
	from, to token.Pos
	text     string
}

// replace overrides the edits within the node.
func (c *copier) replace(node ast.Node, text string) {
	c.edits = append(c.edits, edit{node.Pos(), node.End(), text})
}

// insert puts text before any replacement at the same place, and before earlier insertions there.
func (c *copier) insert(at token.Pos, text string) {
	c.edits = slices.Insert(c.edits, 0, edit{at, at, text})
}

// of returns the edited text of a node.
func (c *copier) of(node ast.Node) string {
	slices.SortStableFunc(c.edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	done := node.Pos()
	for _, e := range c.edits {
		if done <= e.from && e.to <= node.End() {
			out.WriteString(c.original(done, e.from))
			out.WriteString(e.text)
			done = e.to
		}
	}
	return out.String() + c.original(done, node.End())
}

func (c *copier) original(from, to token.Pos) string {
	return c.file.text[c.file.offset(from):c.file.offset(to)]
}
