package walk

import (
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
)

// maxSmall is the number of elements up to which planning costs more than it saves.
const maxSmall = 128

// small makes a panel of views that need no plan: matching ones of rank 1 or 2
// with few elements, whose first, if it is written, overlaps nothing but its very
// self. For any others, those at fault included, ok is false.
func small(p *kernel.Panel, ops []kernel.Operand, views []*mem.Desc, writes bool) (adjacent, ok bool) {
	lead := views[0]
	if uint(lead.Rank-1) > 1 || uint(lead.Len-1) >= maxSmall || lead.MayRepeat && writes {
		return false, false
	}
	last := (lead.Rank - 1) & 1
	rows, cols := lead.Extent[1-last]|(1-last), lead.Extent[last]
	var start, end uintptr
	adjacent, merges := true, true
	for i, view := range views {
		if view.Rank != lead.Rank || view.Extent[0] != lead.Extent[0] || view.Extent[1] != lead.Extent[1] {
			return false, false
		}
		op, row, col, size := &ops[i], view.Pitch[1-last], view.Pitch[last], view.Elem.Size
		op.Ptr, op.Row, op.Col = view.Origin, row, col
		adjacent, merges = adjacent && col == size, merges && row == cols*col
		if !writes {
			continue
		}
		down, across := (rows-1)*row, (cols-1)*col
		low := uintptr(view.Origin) + uintptr(min(down, 0)+min(across, 0))
		high := uintptr(view.Origin) + uintptr(max(down, 0)+max(across, 0)+size)
		if i == 0 {
			start, end = low, high
		} else if low < end && start < high && !lead.SameCells(view) {
			return false, false
		}
	}
	if merges {
		rows, cols = 1, rows*cols
	}
	p.Rows, p.Cols = rows, cols
	return adjacent, true
}
