package loops

// These loops are not timed. Each is a simple case that a compiler can get wrong.

// sumBlocks sums blocks of 2×2 cells, so its views have different extents.
//
//strided:compile
func sumBlocks(sums, v *V64) {
	for i := range sums.Extent(0) {
		for j := range sums.Extent(1) {
			sums.Set(v.At(2*i, 2*j)+v.At(2*i, 2*j+1)+v.At(2*i+1, 2*j)+v.At(2*i+1, 2*j+1), i, j)
		}
	}
}

// differences leaves the last cell of dst alone.
//
//strided:compile
func differences(dst, src *V64) {
	for i := range src.Extent(0) - 1 {
		dst.Set(src.At(i+1)-src.At(i), i)
	}
}

// shift has independent turns unless its views overlap.
//
//strided:compile
func shift(dst, src *V64) {
	for i := 1; i < dst.Extent(0); i++ {
		dst.Set(src.At(i-1), i)
	}
}

// powers writes three views.
//
//strided:compile
func powers(first, second, third, src *V64) {
	for i := range src.Extent(0) {
		for j := range src.Extent(1) {
			x := src.At(i, j)
			first.Set(x, i, j)
			second.Set(x*x, i, j)
			third.Set(x*x*x, i, j)
		}
	}
}
