// Package depend proves which loops of a nest may take their turns in any order.
package depend

// Kind says how the turns of a loop, within one turn of the loops around it, bear on each other.
type Kind uint8

// The kinds, from the best to the worst.
const (
	// Free turns share no memory that one of them writes, and no variable but by Fold.
	Free Kind = iota
	// Adds is Free but for AddTo, by which several turns may add to a cell that the loop does not otherwise touch.
	Adds
	// Ordered turns may meet, depending on data.
	Ordered
	// Carried turns do meet, or may for all that could be proved.
	Carried
)

// Loop is what is known of one loop.
type Loop struct {
	Kind      Kind
	Colliding []int // the operands in which AddTos of different turns may meet
}
