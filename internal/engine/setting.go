package engine

import (
	"math"

	"github.com/strided/strided/internal/mem"
)

// mostPoints is more than any box that can be finished. Below it, counts of tiles fit in an int.
const mostPoints = min(1<<50, math.MaxInt)

// setting is what follows from the parameters that steer a nest.
type setting struct {
	// The first loops start at lo, and go round extents times. They are axes of the box if the verdict says so.
	lo, extents [mem.MaxRank]int
	// sound is the number of first loops whose bounds are fixed, and that have turns but not absurdly many.
	sound   int
	refusal reason  // why the next is not sound
	passes  float64 // about how many times the whole body runs

	guesses []int8
	guessed bool
	verdict *verdict // where no operands are the same; nil until it is needed
}

// findSetting returns the setting for the arguments. It is good until the next call.
func (c *Call) findSetting() *setting {
	key := c.steeringKey()
	found := c.settings.find(key, len(key))
	if !found.valid {
		c.program.bounds.evaluate(c.values, c.frame)
		found.value.measure(&c.program.bounds, c.values, c.turns)
		found.valid = true
	}
	return &found.value
}

// steeringKey returns the values of the parameters that steer the nest, in the call's room for keys.
func (c *Call) steeringKey() []uint64 {
	steering, frame := c.program.steering, c.frame
	key := c.key[:len(steering)]
	for i, param := range steering {
		key[i] = frame[param]
	}
	return key
}

// measure fills s from evaluated bounds. turns is room for a number for each loop.
func (s *setting) measure(b *bounds, values []uint64, turns []float64) {
	s.verdict, s.guessed = nil, false
	s.sound, s.refusal = 0, noTurns
	for _, guard := range b.guards {
		if values[guard.ID] == 0 {
			s.refusal = failedCheck
			return
		}
	}
	var work, size float64
	for number := range b.loops {
		loop := &b.loops[number]
		lo, hi := b.rangeOf(number, values)
		turns[number] = 0
		if lo < hi {
			turns[number] = float64(uint64(hi - lo))
		}
		if loop.parent >= 0 {
			turns[number] *= turns[loop.parent]
		}
		work += turns[number] * float64(loop.size)
		size += float64(loop.size)

		switch {
		case number != s.sound || number == mem.MaxRank || lo >= hi:
		case !loop.fixed:
			s.refusal = varyingBounds
		case turns[number] > mostPoints || lo < math.MinInt || hi > math.MaxInt:
			s.refusal = tooManyTurns
		default:
			s.lo[number] = int(lo)
			s.extents[number] = int(hi - lo)
			s.sound++
		}
	}
	s.passes = work / size
}

// cycles returns about how long the call would compute without vectors.
func (c *Call) cycles() float64 { return c.setting.passes * float64(c.program.lowered.Cost) }
