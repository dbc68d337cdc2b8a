package lower

import (
	"math"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// A guess says how an instruction goes in the middle of the box. It only chooses which code is the
// fast one: kernels test whatever they rely on.
type guess = int8

const (
	noGuess guess = iota
	// The first argument of a comparison, of Min or of Max is
	less
	greater
	// The quotient of Div or Rem, or of And taken as a remainder, is the guess less
	quotientZero
)

// The guess for a loop is its number of turns, rounded down to one of these.
var turnClasses = [...]int8{3, 4, 8, 16, 32, 127}

const (
	unknownTurns = 10 // of a loop whose bounds come from data
	maxQuotient  = 3
)

// guessing is the part of a nest that guesses are made from.
type guessing struct {
	steers  []bool      // by ID: an index, a bound or the condition of an If depends on it
	onIndex []bool      // by ID: it depends on indices of loops, and on no data
	steps   []*ir.Instr // whose spans are needed, in order
	guessed []*ir.Instr
	// The parameters that facts are about.
	partners, offsets []int
}

// Guesser holds the memory that guessing needs. The zero Guesser is ready for use, with any nest.
type Guesser struct {
	spans   spans
	guesses []guess
}

// Guess says how long the loops of a call are, roughly, and which way its conditions on indices go in
// the middle of the box. Few calls differ in that. The result is good until the next Guess.
func (g *Guesser) Guess(n *Nest, params []uint64) []int8 {
	g.spans = slices.Grow(g.spans[:0], n.program.Values)[:n.program.Values]
	for _, in := range n.steps {
		switch {
		case in.Op == ir.Param && in.Type == ir.Uint64 && params[in.N] > math.MaxInt64:
			g.spans[in.ID] = whole
		case in.Op == ir.Param && in.Type.IsInt():
			g.spans[in.ID] = only(int64(params[in.N]))
		case in.Op == ir.For:
			g.spans[in.ID] = g.middleHalf(in)
		case in.Op.Pure():
			g.spans.deduce(in)
		default:
			g.spans[in.ID] = whole
		}
	}
	g.guesses = g.guesses[:0]
	for _, in := range n.guessed {
		g.guesses = append(g.guesses, g.guess(in))
	}
	g.appendFacts(n, params)
	return g.guesses
}

// turns returns the usual first index of a loop and its usual number of turns, if its bounds tell.
func (g *Guesser) turns(loop *ir.Instr) (first, turns int64, ok bool) {
	lo, hi := g.spans[loop.Args[0].ID], g.spans[loop.Args[1].ID]
	first = (lo.least + lo.most) / 2
	return first, max((hi.least+hi.most)/2-first, 0), lo.under(61) && hi.under(61)
}

func (g *Guesser) middleHalf(loop *ir.Instr) span {
	first, turns, ok := g.turns(loop)
	if !ok {
		return whole
	}
	margin := min((turns+3)/4, max(turns-1, 0)/2)
	return span{first + margin, first + max(turns-1, 0) - margin}
}

func (g *Guesser) guess(in *ir.Instr) guess {
	x, y := g.spans[in.Args[0].ID], g.spans[in.Args[1].ID]
	switch in.Op {
	case ir.For:
		_, turns, ok := g.turns(in)
		if !ok {
			return unknownTurns
		}
		class := turnClasses[0]
		for _, c := range turnClasses {
			if int64(c) <= turns {
				class = c
			}
		}
		return class
	case ir.Div, ir.Rem, ir.And:
		divisor := y.least + int64(number(in.Op == ir.And))
		if y.least != y.most || divisor <= 0 || x.least < 0 || in.Op == ir.And && divisor&y.least != 0 {
			return noGuess
		}
		if quotient := x.least / divisor; quotient == x.most/divisor && quotient <= maxQuotient {
			return quotientZero + guess(quotient)
		}
	default:
		if x.most < y.least {
			return less
		}
		if x.least > y.most {
			return greater
		}
	}
	return noGuess
}

func (n *Nest) prepareGuesses() {
	p := n.program
	n.steers, n.onIndex = steering(p, nil), make([]bool, p.Values)
	onData, needed := make([]bool, p.Values), make([]bool, p.Values)
	for in := range ir.All(p.Body) {
		indexed, fed := in.Op == ir.For, in.Op != ir.For && !in.Op.Pure()
		for _, arg := range in.Args {
			indexed = indexed || n.onIndex[arg.ID]
			fed = fed || in.Op != ir.For && onData[arg.ID]
		}
		n.onIndex[in.ID], onData[in.ID] = indexed && !fed, fed
		if in.Op == ir.For || n.steers[in.ID] && n.onIndex[in.ID] && decidable(in) {
			n.guessed = append(n.guessed, in)
			needed[in.Args[0].ID], needed[in.Args[1].ID] = true, true
		}
	}
	for in := range ir.Backward(p.Body) {
		if !needed[in.ID] {
			continue
		}
		n.steps = append(n.steps, in)
		if in.Op == ir.Param && in.Type.IsInt() {
			n.Steering = append(n.Steering, in.N)
		}
		for _, arg := range in.Args {
			needed[arg.ID] = needed[arg.ID] || in.Op.Pure()
		}
	}
	slices.Reverse(n.steps)
}

// decidable reports whether an instruction becomes simpler where a guess about it holds.
func decidable(in *ir.Instr) bool {
	switch in.Op {
	case ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Min, ir.Max, ir.Div, ir.Rem, ir.And:
		return in.Args[0].Type.IsInt()
	}
	return false
}
