package asm

// region is the whole function, or the steps from an openStep to its closeStep.
type region struct {
	kind       regionKind
	rare       bool // it is a rare block, or within one
	hasLoop    bool
	parent     int32
	loop       int32 // the innermost loop that it is or lies in; 0 if none
	start, end int32
	frequency  int32 // a guess at how often it runs
	inherited  []Reg // what a loop names that is born before it

	// These are found by the search for live values.
	bornBefore  int32      // the bits of the values that are born before it lie below this
	head, after set        // what lives at the start of a loop's turn, and past the region's end
	own         [banks]int // how many values a loop needs at once, beyond those that live at its head
}

type regionKind uint8

const (
	skipRegion regionKind = iota
	rareRegion
	loopRegion
)

// uses returns the list that takes the uses in the region.
func (r *region) uses() int {
	if r.rare {
		return rareUses
	}
	return hotUses
}

// If adds what body adds, to be skipped unless the flags meet the condition.
// A register that body is the first to name may be read afterwards, and is garbage if it was skipped.
func (b *Builder) If(c Cond, body func()) { b.skip(skipRegion, c, body) }

// Rare is If for a body that seldom runs. It lies out of line, and puts back the registers that it takes.
func (b *Builder) Rare(c Cond, body func()) { b.skip(rareRegion, c, body) }

func (b *Builder) skip(kind regionKind, c Cond, body func()) {
	b.begin(kind, c)
	body()
	b.end(Always)
}

// Loop adds a loop that runs at least once, and goes round again if the flags at the end of body
// meet the condition that body returns. That may be Always, or Never. Put it in an If to allow for no turns.
func (b *Builder) Loop(body func() (again Cond)) {
	b.begin(loopRegion, Always)
	b.end(body())
}

// Exit leaves the innermost Loop, from any depth of If and Rare, if the flags meet the condition.
func (b *Builder) Exit(c Cond) {
	loop := b.regions[b.open].loop
	if loop == 0 {
		panic("asm: an Exit outside any Loop")
	}
	s := b.add(exitStep)
	s.cond, s.ref = c, loop
}

// The words at Builder.trap, which the code shares with Run.
const (
	siteWord = iota // 0, or one more than the site of a trap
	valueWord
	guardWord // the address of a word that is negative when the code should pause
	trapWords
)

// Trap ends the run if the flags meet the condition. The run then reports the site and a General value.
func (b *Builder) Trap(c Cond, site int, value Reg) {
	s := b.add(trapStep)
	s.cond, s.ref = c, int32(site)
	b.name(value, roleRM, Use)
}

// Poll pauses if the Go runtime is waiting for the goroutine. It destroys the flags.
func (b *Builder) Poll() {
	b.Emit(Inst{Op: compareImmediate, Mem: Mem{Base: b.guard}})
	b.Rare(Sign, func() { b.add(pauseStep) })
}

func (b *Builder) begin(kind regionKind, c Cond) {
	const turns, mostFrequent = 8, 1 << 24
	s := b.add(openStep)
	s.cond, s.ref = c, int32(len(b.regions))
	outer := &b.regions[b.open]
	r := region{
		kind: kind, rare: outer.rare || kind == rareRegion, parent: b.open,
		loop: outer.loop, start: b.position(), frequency: max(outer.frequency, 1),
	}
	if kind == loopRegion {
		r.loop = s.ref
		r.frequency = min(turns*r.frequency, mostFrequent)
		if !r.rare {
			b.regions[outer.loop].hasLoop = true
		}
	}
	b.regions = append(b.regions, r)
	b.open = s.ref
}

func (b *Builder) end(c Cond) {
	s := b.add(closeStep)
	s.cond, s.ref = c, b.open
	r := &b.regions[b.open]
	r.end = b.position()
	b.open = r.parent
}
