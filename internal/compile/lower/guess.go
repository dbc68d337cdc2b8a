package lower

// Guesser holds the memory that guessing needs. The zero Guesser is ready for use, with any nest.
type Guesser struct{}

// Guess says how long the loops of a call are, roughly, and which way its conditions on indices go in
// the middle of the box. Few calls differ in that. The result is good until the next Guess.
func (g *Guesser) Guess(n *Nest, params []uint64) []int8 { return nil }
