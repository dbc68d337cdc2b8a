package mem

import "math"

// Repeats reports whether two of d's elements share a byte. The answer is exact.
func (d *Desc) Repeats() bool {
	if !d.MayRepeat || d.Len <= 1 {
		return false
	}
	if d.Bytes() > d.Span() {
		return true
	}
	var axes lattice
	for axis, n := range d.Extents() {
		if n > 1 && (d.Pitch[axis] == 0 || axes.add(d.Pitch[axis], n-1)) {
			return true
		}
	}
	// Two elements differ first on some axis, by 1 or more, and on each axis of
	// a smaller pitch by any amount in either direction.
	for first, widest := range axes.terms[:axes.n] {
		differences := lattice{steps: math.MaxInt64}
		differences.add(int(widest.pitch), int(widest.most-1))
		target := -widest.pitch
		for _, term := range axes.terms[first+1 : axes.n] {
			differences.add(int(term.pitch), int(term.most))
			differences.add(int(term.pitch), int(term.most))
			target += term.pitch * term.most
		}
		if size := int64(d.Elem.Size); differences.reaches(target-size+1, target+size-1) {
			return true
		}
	}
	return false
}

// MayOverlap reports whether an element of a may share a byte with one of b.
// It errs towards true where proving otherwise would take longer than a copy.
func MayOverlap(a, b *Desc) bool { return overlap(a, b, distance(a, b), 32+int64(a.Len)/8) }

// Overlap is MayOverlap with an exact answer.
func Overlap(a, b *Desc) bool { return OverlapAt(a, b, distance(a, b)) }

// OverlapAt is Overlap if b's origin were some bytes past a's.
func OverlapAt(a, b *Desc, distance int64) bool { return overlap(a, b, distance, math.MaxInt64) }

func distance(a, b *Desc) int64 { return int64(uintptr(b.Origin)) - int64(uintptr(a.Origin)) }

func overlap(a, b *Desc, distance, steps int64) bool {
	aLow, aHigh := a.Bounds()
	bLow, bHigh := b.Bounds()
	if a.Len == 0 || b.Len == 0 || distance+int64(bHigh) <= int64(aLow) || distance+int64(bLow) >= int64(aHigh) {
		return false
	}
	// Count a's elements up from its lowest, and b's down from its highest.
	both := lattice{steps: steps}
	for _, d := range [...]*Desc{a, b} {
		for axis, n := range d.Extents() {
			both.add(d.Pitch[axis], n-1)
		}
	}
	gap := distance + int64(bHigh-b.Elem.Size) - int64(aLow)
	return both.reaches(gap-int64(a.Elem.Size)+1, gap+int64(b.Elem.Size)-1)
}

// SameCells reports whether each index names the same bytes in d and e, which
// have the same extents.
func (d *Desc) SameCells(e *Desc) bool {
	if d.Origin != e.Origin || d.Elem.Size != e.Elem.Size {
		return false
	}
	for axis, n := range d.Extents() {
		if n > 1 && d.Pitch[axis] != e.Pitch[axis] {
			return false
		}
	}
	return true
}

// lattice is the set of sums Σ pitch·x with 0 ≤ x ≤ most.
type lattice struct {
	terms [2 * MaxRank]term // by falling pitch
	n     int
	steps int64 // left to search
}

type term struct {
	pitch, most int64
	reach, unit int64 // the largest sum and the common divisor of this term and those after it
}

// add includes a term, and reports whether one of that pitch was there already.
func (l *lattice) add(pitch, most int) bool {
	if pitch == 0 || most == 0 {
		return false
	}
	added := term{pitch: int64(Abs(pitch)), most: int64(most)}
	i := 0
	for i < l.n && l.terms[i].pitch > added.pitch {
		i++
	}
	if i < l.n && l.terms[i].pitch == added.pitch {
		l.terms[i].most += added.most
		return true
	}
	copy(l.terms[i+1:], l.terms[i:l.n])
	l.terms[i] = added
	l.n++
	return false
}

// reaches reports whether a sum lies in [low, high], or the search ran out of steps.
func (l *lattice) reaches(low, high int64) bool {
	var reach, unit int64
	for i := l.n - 1; i >= 0; i-- {
		t := &l.terms[i]
		reach, unit = reach+t.pitch*t.most, GCD(unit, t.pitch)
		t.reach, t.unit = reach, unit
	}
	return l.search(0, low, high)
}

func (l *lattice) search(i int, low, high int64) bool {
	if high < 0 || low <= 0 {
		return high >= 0
	}
	if i == l.n {
		return false
	}
	t := l.terms[i]
	if low > t.reach || high-high%t.unit < low {
		return false
	}
	rest := t.reach - t.pitch*t.most
	for x := min(t.most, high/t.pitch); x >= 0 && x*t.pitch+rest >= low; x-- {
		if l.steps--; l.steps < 0 || l.search(i+1, low-x*t.pitch, high-x*t.pitch) {
			return true
		}
	}
	return false
}
