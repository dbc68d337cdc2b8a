package engine

import (
	"slices"
	"sync"

	"github.com/strided/strided/internal/compile/lower"
	"github.com/strided/strided/internal/kernel"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/walk"
)

const (
	exactVariants = 24   // are compiled for their very pitches; later ones serve many
	fineVariants  = 48   // tell small calls apart by their sizes; later ones are rough, if that changes no result
	mostVariants  = 1024 // are kept, which is enough for a product of matrices of all sizes
)

// choice is all but the pitches that tells one kernel of a nest from another.
type choice struct {
	level    kernel.Level
	verdict  *verdict
	order    walk.Order
	guesses  []int8
	skew     []int
	prefetch bool
	rough    bool // it serves small calls of many sizes
}

func (c *choice) equal(other *choice) bool {
	return c.level == other.level && c.verdict == other.verdict && c.order == other.order && c.prefetch == other.prefetch && c.rough == other.rough &&
		slices.Equal(c.guesses, other.guesses) && slices.Equal(c.skew, other.skew)
}

// variant is a nest's machine code for one shape, or the reason why there is none. It never changes.
type variant struct {
	choice
	pitches [][mem.MaxRank]int
	code    code
	words   int // in a frame
	err     error
}

// serves reports whether the variant's pitches stand for those of a layout.
func (v *variant) serves(l *layout) bool {
	for i := range l.pitches {
		for axis, pitch := range &l.pitches[i] {
			if own := v.pitches[i][axis]; own != pitch && own != v.general(pitch, l.flows[i].Size) {
				return false
			}
		}
	}
	return true
}

// general returns what stands for a pitch of elements of some size, in a variant that serves many.
func (c *choice) general(pitch, size int) int {
	if mem.Abs(pitch) > lower.NearPitch || c.rough && mem.Abs(pitch) > size {
		return lower.AnyPitch
	}
	return pitch
}

// cache holds the variants of a nest, from the oldest to the newest.
type cache struct {
	mutex    sync.Mutex
	variants []*variant
}

// variantFor returns the variant for the call's layout and a choice, which it does not keep.
func (cpu *processor) variantFor(c *Call, want *choice, small bool) *variant {
	l := c.layout
	if l.variant == nil || !l.variant.equal(want) {
		l.variant = cpu.findOrCompile(c, want, small)
	}
	return l.variant
}

func (cpu *processor) findOrCompile(c *Call, want *choice, small bool) *variant {
	cache := &c.program.cache
	cache.mutex.Lock()
	defer cache.mutex.Unlock()
	if v := cache.find(c.layout, want); v != nil {
		return v
	}
	crowded := len(cache.variants) >= exactVariants
	if crowded {
		c.general = c.program.lowered.General(append(c.general[:0], want.guesses...))
		want.guesses = c.general
		if small && len(cache.variants) >= fineVariants {
			want.rough = c.program.lowered.Roughen(want.guesses)
		}
		if v := cache.find(c.layout, want); v != nil {
			return v
		}
	}
	v := &variant{choice: *want, pitches: slices.Clone(c.layout.pitches)}
	v.guesses, v.skew = slices.Clone(want.guesses), slices.Clone(want.skew)
	if crowded {
		for i := range v.pitches {
			for axis, pitch := range v.pitches[i] {
				v.pitches[i][axis] = v.general(pitch, c.layout.flows[i].Size)
			}
		}
	}
	v.code, v.err = cpu.compile(c.program.lowered.Kernel(v.shape()), v.level)
	if v.err == nil {
		v.words = max(v.code.FrameWords(), c.program.lowered.Frame.Words)
	}
	c.outcome.compiled = true
	if len(cache.variants) == mostVariants {
		cache.variants = slices.Delete(cache.variants, 0, 1)
	}
	cache.variants = append(cache.variants, v)
	return v
}

func (cache *cache) find(l *layout, want *choice) *variant {
	for _, v := range cache.variants {
		if v.equal(want) && v.serves(l) {
			return v
		}
	}
	return nil
}

func (v *variant) shape() *lower.Shape {
	return &lower.Shape{
		Target:   targets[v.level],
		Loops:    v.verdict.loops,
		Aliased:  v.verdict.aliased,
		Order:    axesOf(v.order, v.verdict.axes),
		Pitch:    v.pitches,
		Guesses:  v.guesses,
		Skew:     v.skew,
		Prefetch: v.prefetch,
	}
}

func axesOf(order walk.Order, count int) []int {
	axes := make([]int, count)
	for i := range axes {
		axes[i] = int(order[i])
	}
	return axes
}
