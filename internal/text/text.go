// Package text prints arrays as NumPy does.
package text

import (
	"io"
	"strings"
	"unicode/utf8"
)

const (
	// MaxWhole is the most elements that are printed without eliding any.
	MaxWhole = 1000
	// Edge is the number of indices shown at each end of an elided axis.
	Edge = 3
)

// Elides reports whether an array of n elements skips part of an axis.
func Elides(n, extent int) bool { return n > MaxWhole && extent > 2*Edge }

// Print writes nested rows, with their cells aligned to the right. It asks cell
// for those that it shows, in index order.
func Print(w io.Writer, extents []int, cell func(index []int) string) error {
	p := printer{extents: extents, index: make([]int, len(extents)), len: 1}
	for _, n := range extents {
		p.len *= n
	}
	if p.len == 0 {
		_, err := io.WriteString(w, "[]")
		return err
	}
	var cells []string
	width := 0
	p.visit(0, func(string) {}, func() {
		text := cell(p.index)
		cells, width = append(cells, text), max(width, utf8.RuneCountInString(text))
	})
	var out strings.Builder
	p.visit(0, func(s string) { out.WriteString(s) }, func() {
		out.WriteString(strings.Repeat(" ", width-utf8.RuneCountInString(cells[0])))
		out.WriteString(cells[0])
		cells = cells[1:]
	})
	_, err := io.WriteString(w, out.String())
	return err
}

type printer struct {
	extents, index []int
	len            int
}

func (p *printer) visit(axis int, write func(string), cell func()) {
	if axis == len(p.extents) {
		cell()
		return
	}
	separator := " "
	if below := len(p.extents) - 1 - axis; below > 0 {
		separator = strings.Repeat("\n", below) + strings.Repeat(" ", axis+1)
	}
	write("[")
	for i, extent := 0, p.extents[axis]; i < extent; i++ {
		if i > 0 {
			write(separator)
		}
		if i == Edge && Elides(p.len, extent) {
			write("..." + separator)
			i = extent - Edge
		}
		p.index[axis] = i
		p.visit(axis+1, write, cell)
	}
	write("]")
}
