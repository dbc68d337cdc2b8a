package engine

// The cycles from which a turn of loop 0 repays a call of its own: just, and many times over.
const (
	briefTurn = 500
	longTurn  = 16_000
)

// Sweep is Run for a nest whose outermost turns may depend on each other through memory. It takes short
// ones in order. Long ones are Stepwise, so that the nests in them gain threads and the best order of loops.
func (c *Call) Sweep() Way {
	c.sweeps = true
	return c.Run()
}

// innerNestsGain reports whether a sweep that has been declined is better Stepwise than Plain.
// The nests in it take other arguments, and so may have no such trouble.
func (c *Call) innerNestsGain() bool {
	switch c.outcome.why {
	case longTurns, failedBinding:
		return true
	case repeats, overlaps, overwritesScalar, overwritesBound:
		return c.turnCycles() > briefTurn
	default:
		return false
	}
}

func (c *Call) turnCycles() float64 { return c.cycles() / float64(c.setting.extents[0]) }
