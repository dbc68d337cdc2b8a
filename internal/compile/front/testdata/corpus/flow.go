package main

//nest:compiled
func branches(w *world) {
	for i := range w.n {
		x, y := w.x.At(i), 1.0
		if x := x * 2; x > 1 {
			y = x
		} else if k := w.k.At(i); k%2 == 0 {
			x, y = y, x
			y += x
		} else if k > 8 {
			y = -y
			continue
		}
		if i > 0 && w.x.At(i-1) > 0 || i+1 < w.n && !(w.x.At(i+1) > 0) {
			x++
		}
		w.y.Set(x+y, i)
	}
}

//nest:compiled
func switches(w *world) {
	mode := "fast"
	for i := range w.n {
		total := 0
		switch k := w.k.At(i); k % 6 {
		case 0, 1:
			total = 1
			fallthrough
		default:
			total += 10
			if k > 6 {
				break
			}
			fallthrough
		case w.m.At(i):
			total += 100
		case 5:
			continue
		}
		switch {
		case i == 0:
		case w.x.At(i-1) > 0:
			total *= 2
		}
		switch mode {
		case "slow", "100%$len":
			total = 0
		case "fast":
			total++
		}
		w.m.Set(total, i)
	}
}

//nest:compiled
func jumpsInUnrolledLoops(w *world) {
rows:
	for i := range w.n {
		sum := 0.0
	outer:
		for a := range 3 {
			for b := range 4 {
				switch x := w.a.At(i, 4*a+b); {
				case x > 1.8:
					continue rows
				case x > 1.2:
					break outer
				case x > 0.8:
					continue outer
				case x < -1:
					continue
				}
				if sum += w.b.At(i, b); sum > 1 {
					break
				}
			}
			sum *= 2
		}
		w.x.Set(sum, i)
	}
}

//nest:compiled
func jumpsInRealLoops(w *world) {
rows:
	for i := range w.n {
		sum := 0.0
	outer:
		for a := range w.n / 4 {
			for range 2 {
				for b := range w.n / 3 {
					switch x := w.a.At(i, 4*a+b); {
					case x > 1.8:
						continue rows
					case x > 1.2:
						break outer
					case x > 0.8:
						continue outer
					case x < -1:
						continue
					}
					if sum += w.b.At(i, b); sum > 1 {
						break
					}
				}
				sum--
			}
			sum *= 2
		}
		w.x.Set(sum, i)
	}
}

//nest:compiled
func carriedVariables(w *world) {
	for i := range w.n {
		a, b, first := 0, 1, true
		best, at := -9.0, -1
		var temporary, running float64
		var counts [3]int
		for j := range i {
			a, b = b, a+b
			if first {
				first = false
			} else {
				temporary = w.a.At(i, j)
				running += temporary
			}
			for k := range j {
				running -= w.b.At(j, k)
			}
			if running > best {
				best, at = running, j
			}
			counts[w.k.At(j)%3]++
		}
		w.m.Set(a+at+counts[0]+2*counts[1]+3*counts[2], i)
		w.x.Set(best+temporary, i)
	}
}

//nest:compiled
func whatOnlyLooksLikeAReduction(w *world) {
	for i := range w.n {
		stale, twice, mixed, flipped, all := 1.0, 1.0, 1.0, 1.0, true
		for j := range i {
			before := stale
			stale += w.x.At(j)
			stale = before + 1
			twice += twice
			mixed = max(mixed+w.x.At(j), 0)
			flipped = w.x.At(j) - flipped
			all = all && w.x.At(j) > -1
		}
		outside := 1.0
		for range i {
			before := outside
			for k := range i {
				outside = before + w.x.At(k)
			}
		}
		if all {
			w.y.Set(stale+twice+mixed+flipped+outside, i)
		}
	}
}

//nest:compiled
func parallelAssignment(w *world) {
	for i := range w.n {
		k, list := 0, [3]int{1, 2, i}
		k, list[k] = 2, 7
		list[0], list[k] = list[k], list[0]
		list = [3]int{list[1], list[2], list[0]}
		p, q := w.x.Ptr(i), w.x.Ptr(w.k.At(i))
		*p, *q = *q, *p
		k, other := list[k], k
		var u, v = k, other
		_, v = v, u
		w.m.Set(100*list[0]+10*list[1]+u+v+other, i)
	}
}

//nest:panics
func unusedPointer(w *world) {
	for i := range w.n {
		if p := w.x.Ptr(i + 1); i < 0 {
			*p = 1
		}
	}
}

//nest:panics
func unusedElement(w *world) {
	for i := range w.n {
		_ = w.bodies.At(i - 1)
	}
}

//nest:panics
func unusedEntry(w *world) {
	table := []int{1}
	for range w.n {
		_ = table[w.n]
	}
}

//nest:panics
func unusedField(w *world) {
	var other *world
	for range w.n {
		_ = other.n
	}
}

//nest:panics
func unusedExtent(w *world) {
	for range w.n {
		_ = w.x.Extent(1)
	}
}

//nest:panics
func localIndexOutOfRange(w *world) {
	for i := range w.n {
		var list [3]float64
		list[i] = 1
	}
}

//nest:panics
func unrolledIndexOutOfRange(w *world) {
	for i := range w.n {
		for q := range 3 {
			w.k.Set(neighbours[38+q], i)
		}
	}
}

//nest:panics
func rowIndexOutOfRange(w *world) {
	var table [size][3]int
	for i := range 4 {
		w.k.Set(table[i][i], i)
	}
}

//nest:panics
func divisionByZero(w *world) {
	for i := range w.n {
		_ = 1 % (i - 3)
	}
}

//nest:panics
func divisionByZeroInTheHeader(w *world) {
	for i := range 1 / (w.n - size) {
		w.k.Set(0, i)
	}
}

//nest:panics
func negativeShift(w *world) {
	for i := range w.n {
		w.k.Set(1<<(3-i), i)
	}
}
