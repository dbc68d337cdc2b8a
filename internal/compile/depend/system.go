package depend

import (
	"math"
	"slices"

	"github.com/strided/strided/internal/mem"
)

// system is equations and inequalities in integer unknowns, from which the unknowns are
// eliminated one by one. Each step keeps every solution, so a contradiction proves that there
// was none. A row that would overflow is dropped, which loses no solution either.
type system struct {
	width        int
	work         int // that may still be done, in coefficients
	equations    []form
	inequalities []form // each is at least 0
	rows         arena
}

// maxRows is the most inequalities that an elimination may leave.
const maxRows = 200

// feasible returns false only if no integers satisfy all the given equations and inequalities.
func (s *system) feasible(given []formula) bool {
	s.rows.reset()
	s.equations = s.equations[:0]
	s.inequalities = s.inequalities[:0]
	for _, f := range given {
		if slices.Contains(f.form, math.MinInt64) {
			continue
		}
		row := s.rows.form(s.width)
		copy(row, f.form)
		if f.relation == isZero {
			s.equations = append(s.equations, row)
		} else {
			s.inequalities = append(s.inequalities, row)
		}
	}
	for s.work > 0 {
		s.work -= s.width * (1 + len(s.equations) + len(s.inequalities))
		if len(s.equations) > 0 {
			if !s.reduceEquation() {
				return false
			}
			continue
		}
		if !s.tighten() {
			return false
		}
		if len(s.inequalities) == 0 {
			break
		}
		if len(s.equations) == 0 {
			s.project(s.cheapest())
		}
	}
	return true
}

// divisor returns the greatest common divisor of the coefficients of the unknowns.
func divisor(row form) (d int64) {
	for _, c := range row[1:] {
		if c != 0 && d != 1 {
			d = mem.GCD(abs(c), d)
		}
	}
	return d
}

// reduceEquation uses up the last equation, or makes its coefficients smaller as Euclid's
// algorithm does. It returns false if the equation has no solution.
func (s *system) reduceEquation() bool {
	last := len(s.equations) - 1
	row := s.equations[last]
	d := divisor(row)
	if d == 0 {
		s.equations = s.equations[:last]
		return row[0] == 0
	}
	if row[0]%d != 0 {
		return false
	}
	pivot := 0
	for k := range row {
		if d > 1 {
			row[k] /= d
		}
		if k > 0 && row[k] != 0 && (pivot == 0 || abs(row[k]) <= abs(row[pivot])) {
			pivot = k
		}
	}
	// Replace the unknown x of the pivot by x - shift. A pivot of ±1 is thereby eliminated.
	shift := s.rows.form(s.width)
	for k, c := range row {
		shift[k] = c / row[pivot]
	}
	if abs(row[pivot]) == 1 {
		s.equations = s.equations[:last]
	} else {
		shift[pivot] = 0
	}
	for _, rows := range [][]form{s.equations, s.inequalities} {
		for _, other := range rows {
			if other[pivot] != 0 && !other.combine(1, other, -other[pivot], shift) {
				clear(other)
			}
		}
	}
	return true
}

// tighten rounds each inequality to the integers, keeps the stronger of two that are parallel, and
// finds the equation in two that are opposite. It returns false if it meets a contradiction.
func (s *system) tighten() bool {
	kept := s.inequalities[:0]
rows:
	for _, row := range s.inequalities {
		d := divisor(row)
		if d == 0 {
			if row[0] < 0 {
				return false
			}
			continue
		}
		for k := 0; d > 1 && k < len(row); k++ {
			row[k] = floorDiv(row[k], d)
		}
		s.work -= len(kept)
		for _, other := range kept {
			if multiple(other, 1, row) {
				other[0] = min(other[0], row[0])
				continue rows
			}
		}
		kept = append(kept, row)
	}
	s.inequalities = kept
	for i, row := range kept {
		for _, other := range kept[:i] {
			if row[0] > -other[0] || !multiple(other, -1, row) {
				continue
			}
			if row[0] < -other[0] {
				return false
			}
			equation := s.rows.form(s.width)
			copy(equation, row)
			s.equations = append(s.equations, equation)
		}
	}
	return true
}

// multiple reports whether x is sign·y but for the constant term.
func multiple(x form, sign int64, y form) bool {
	for k := 1; k < len(x); k++ {
		if x[k] != sign*y[k] {
			return false
		}
	}
	return true
}

// cheapest returns the unknown to eliminate next: of those whose elimination admits
// no new integer solution, if there are any, the one that makes the fewest rows.
func (s *system) cheapest() (best int) {
	least := math.MaxInt
	for k := 1; k < s.width; k++ {
		var below, above int
		var steepBelow, steepAbove bool
		for _, row := range s.inequalities {
			if row[k] > 0 {
				below++
				steepBelow = steepBelow || row[k] > 1
			} else if row[k] < 0 {
				above++
				steepAbove = steepAbove || row[k] < -1
			}
		}
		cost := below*above - below - above
		if steepBelow && steepAbove {
			cost += maxRows * maxRows
		}
		if below+above > 0 && cost < least {
			best, least = k, cost
		}
	}
	return best
}

// project eliminates unknown k after Fourier and Motzkin, by pairing each lower bound with each upper one.
func (s *system) project(k int) {
	old := s.inequalities
	for _, lower := range old {
		for _, upper := range old {
			if lower[k] <= 0 || len(s.inequalities) >= len(old)+maxRows {
				break
			}
			if upper[k] >= 0 {
				continue
			}
			d := mem.GCD(lower[k], -upper[k])
			row := s.rows.form(s.width)
			if row.combine(-upper[k]/d, lower, lower[k]/d, upper) {
				s.inequalities = append(s.inequalities, row)
			}
		}
	}
	s.inequalities = slices.DeleteFunc(s.inequalities, func(row form) bool { return row[k] != 0 })
	s.inequalities = s.inequalities[:min(len(s.inequalities), maxRows)]
}
