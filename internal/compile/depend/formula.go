package depend

import "slices"

// formula is a statement about integer unknowns. The zero formula is true.
type formula struct {
	relation relation
	form     form      // of isZero and notNegative
	parts    []formula // of allOf and oneOf
}

type relation uint8

const (
	allOf relation = iota
	oneOf
	isZero
	notNegative
)

func all(parts ...formula) formula { return formula{relation: allOf, parts: parts} }

func either(parts ...formula) formula {
	if slices.ContainsFunc(parts, formula.trivial) {
		return formula{}
	}
	return formula{relation: oneOf, parts: parts}
}

func truth(holds bool) formula {
	if holds {
		return all()
	}
	return either()
}

func (f formula) trivial() bool {
	return f.relation == allOf && !slices.ContainsFunc(f.parts, func(part formula) bool { return !part.trivial() })
}

// solver looks for a proof that a formula has no solution.
type solver struct {
	system
	given []formula // the equations and inequalities of the case in hand
}

// possible returns false only if no integers satisfy f. It splits cases in the order in which f has them.
// Each form may have up to width entries. It takes what it does from s.work, and gives up when that is spent.
func (s *solver) possible(f formula, width int) bool {
	s.width = width
	s.given = s.given[:0]
	return s.search(f, nil)
}

// search is possible for f together with s.given and the choices that have yet to be made.
func (s *solver) search(f formula, choices []formula) bool {
	if s.work <= 0 {
		return true
	}
	before := len(s.given)
	defer func() { s.given = s.given[:before] }()
	if nested := s.gather(f, nil); nested != nil {
		choices = append(nested, choices...)
	}
	if !s.feasible(s.given) {
		return false
	}
	if len(choices) == 0 {
		return true
	}
	for _, part := range choices[0].parts {
		if s.search(part, choices[1:]) {
			return true
		}
	}
	return false
}

// gather adds what f asserts outright to s.given, and appends the rest to choices.
func (s *solver) gather(f formula, choices []formula) []formula {
	switch {
	case f.relation == allOf:
		for _, part := range f.parts {
			choices = s.gather(part, choices)
		}
	case f.relation == oneOf && len(f.parts) == 0:
		s.given = append(s.given, formula{relation: isZero, form: form{1}})
	case f.relation == oneOf:
		choices = append(choices, f)
	default:
		s.given = append(s.given, f)
	}
	return choices
}
