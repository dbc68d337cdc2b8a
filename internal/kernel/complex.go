package kernel

import "golang.org/x/exp/constraints"

// complexOps has its own products, since the compiler may fuse the operations
// inside the built-in one.
func complexOps[T constraints.Complex]() *Numeric {
	n := numberOps[T]()
	n.Mul.portable = func(p *Panel) bool { return binary(p, product[T]) }
	n.Combine.portable = combineComplex[T]
	n.Dot.Few, n.Dot.rows[Portable] = dotComplexFew[T], dotComplexRows[T]
	return n
}

// product multiplies in double precision, as the built-in operator does.
func product[T constraints.Complex](a, b T) T {
	x, y := complex128(a), complex128(b)
	return T(complex(
		float64(real(x)*real(y))-float64(imag(x)*imag(y)),
		float64(real(x)*imag(y))+float64(imag(x)*real(y))))
}

func combineComplex[T constraints.Complex](p *Panel) bool {
	for r := range p.Rows {
		dst := RowOf[T](&p.Ops[0], r)
		for c := range p.Cols {
			w, x := term[T](&p.Ops[1], r, c)
			sum := product(w, *x.At(0))
			for t := 2; t < len(p.Ops); t++ {
				w, x = term[T](&p.Ops[t], r, c)
				sum += product(w, *x.At(0))
			}
			*dst.At(c) = sum
		}
	}
	return true
}

func dotComplexRows[T constraints.Complex](p *Panel) bool {
	return sumInLanes(p, func(a, b *T) T { return product(*a, *b) })
}

func dotComplexFew[T constraints.Complex](p *Panel) bool {
	return foldFew(p, 0, func(sum T, a, b *T) T { return sum + product(*a, *b) })
}
