package engine

import "github.com/strided/strided/internal/kernel"

// routine is all that a small call has to do: run one kernel once. It holds for every call
// with the same kernel level, steering parameters, operands and watched memory.
type routine struct {
	variant *variant
	box     []uint64 // as in a frame
	// proved has the values of the parameters in indices, if operands are the same: the verdict then rests on them too.
	proved []uint64
}

// fits reports whether a routine that has been found for a call is right for its other parameters.
func (c *Call) fits(r *routine) bool {
	for i, value := range r.proved {
		if c.frame[c.program.static.Params[i]] != value {
			return false
		}
	}
	return true
}

func (c *Call) findRoutine() *entry[routine] {
	p := c.program
	key := append(c.steeringKey(), c.frame[p.operandsStart:p.operandsEnd]...)
	key = append(key, uint64(kernel.Current()), uint64(len(c.watches)))
	key = append(key, c.watches...)
	for _, d := range c.watchedViews {
		key = append(key, uint64(uintptr(d.Origin)), uint64(d.Rank), uint64(d.Bytes()))
		for axis, extent := range d.Extents() {
			key = append(key, uint64(extent), uint64(d.Pitch[axis]))
		}
	}
	if cap(key) > cap(c.key) {
		c.key = key
	}
	const ofOperands = 2 // the first one's origin, and its first extent
	return c.routines.find(key, len(p.steering)+ofOperands)
}

// makeRoutine records that calls like this one run a variant over the whole box.
func (c *Call) makeRoutine(v *variant) *routine {
	if len(c.frame) < v.words {
		frame := alignedWords(v.words)
		copy(frame, c.frame)
		c.frame = frame
	}
	r := &c.routine.value
	r.variant, r.box, r.proved = v, r.box[:0], r.proved[:0]
	if c.aliased {
		for _, param := range c.program.static.Params {
			r.proved = append(r.proved, c.frame[param])
		}
	}
	for axis, lo := range c.setting.lo[:c.verdict.axes] {
		r.box = append(r.box, uint64(lo), uint64(lo+c.setting.extents[axis]))
	}
	c.routine.valid = true
	return r
}

// follow runs a routine in the call's own frame.
func (c *Call) follow(r *routine) (t trap) {
	v, words := r.variant, &c.program.lowered.Frame
	c.verdict, c.outcome.variant = v.verdict, v
	copy(c.frame[words.Box:], r.box)
	t.sprung, t.site, t.value = v.code.Run(c.frame)
	if len(c.results) > 0 {
		c.finishResults(c.frame[words.Results:])
	}
	return t
}
