package strided

import (
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

// Map sets each element of dst to f of that in src, in index order.
func Map[D, S any](dst *View[D], src *View[S], f func(S) D) {
	walk.InOrder("Map", []*mem.Desc{&dst.d, &src.d}, func(p *kernel.Panel) bool {
		for r := range p.Rows {
			mapRow(kernel.RowOf[D](&p.Ops[0], r), kernel.RowOf[S](&p.Ops[1], r), p.Cols, f)
		}
		return true
	})
}

// Zip sets each element of dst to f of those in a and b, in index order.
func Zip[D, A, B any](dst *View[D], a *View[A], b *View[B], f func(A, B) D) {
	walk.InOrder("Zip", []*mem.Desc{&dst.d, &a.d, &b.d}, func(p *kernel.Panel) bool {
		for r := range p.Rows {
			zipRow(kernel.RowOf[D](&p.Ops[0], r), kernel.RowOf[A](&p.Ops[1], r), kernel.RowOf[B](&p.Ops[2], r), p.Cols, f)
		}
		return true
	})
}

// Every variable of a loop is reloaded after a call of f. Slices need fewer.

func mapRow[D, S any](dst kernel.Cursor[D], src kernel.Cursor[S], n int, f func(S) D) {
	if to, from := dst.Adjacent(n), src.Adjacent(n); len(to) == n && len(from) == n {
		for c, x := range from {
			to[c] = f(x)
		}
		return
	}
	for c := range n {
		*dst.At(c) = f(*src.At(c))
	}
}

func zipRow[D, A, B any](dst kernel.Cursor[D], a kernel.Cursor[A], b kernel.Cursor[B], n int, f func(A, B) D) {
	if to, xs, ys := dst.Adjacent(n), a.Adjacent(n), b.Adjacent(n); len(to) == n && len(xs) == n && len(ys) == n {
		for c, x := range xs {
			to[c] = f(x, ys[c])
		}
		return
	}
	for c := range n {
		*dst.At(c) = f(*a.At(c), *b.At(c))
	}
}
