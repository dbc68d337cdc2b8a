// Package asm turns x86-64 instructions over virtual registers into code that Go can run.
//
// A [Builder] takes the instructions and their structured control flow. [Builder.Finish] finds
// where each value lives (live.go), then walks the code once to choose registers (allocate.go,
// join.go, loop.go) and encode it (encode.go), and last settles the jumps (layout.go).
// [Program.Load] maps the result, and [Code.Run] runs it.
//
// The code calls nothing and uses no stack. All its state is in a frame that the caller supplies:
//
//	| the caller's words | trap site, trap value, guard | scratch | spilled values |
//
// Nothing that the allocator adds changes the flags, so they pass from any instruction to the next,
// and into and out of loops and skips. Only [Builder.Poll] destroys them.
//
// Misuse of a Builder is a bug in the compiler, and panics.
package asm

// Builder collects the code of one function.
type Builder struct {
	avx512  bool
	streams bool
	fixes   bool // an instruction needs RAX or RDX

	steps    []step
	operands []operand
	values   []value
	mentions []mention
	regions  []region

	open     int32 // the innermost region
	runStart int32 // the position at which the present run of straight code starts

	pool       []byte
	pooled     map[string]int
	given      map[givenKey]Reg // the constants
	words      [][banks]Reg     // the Params
	trap       Mem              // where a Trap leaves its report
	guard      Reg              // holds the guardWord
	frameBytes int
}

// step is an instruction, or a mark of control flow.
type step struct {
	form
	kind  stepKind
	cond  Cond
	count uint8 // of operands
	first int32 // of the operands
	ref   int32 // a region or a site
}

type stepKind uint8

const (
	machineStep stepKind = iota
	copyStep
	trapStep
	pauseStep
	exitStep
	openStep
	closeStep
)

// role is the field of an encoding that a register goes to.
type role uint8

const (
	roleAX role = iota
	roleDX
	roleReg
	roleV
	roleIs4
	roleMask
	roleBase
	roleIndex
	roleRM
	roles
)

type operand struct {
	reg    Reg
	role   role
	access Access
	dies   bool // nothing reads the value after this instruction
}

// NewBuilder returns a Builder for code whose frame starts with some words of the caller's.
// The code needs AVX; with avx512 it needs F, BW, DQ and VL too, and has masks and 32 vector registers.
// size is a guess at the number of instructions.
func NewBuilder(words int, avx512 bool, size int) *Builder {
	size += size/4 + 8 // growing costs more than a little room to spare
	b := &Builder{
		avx512:     avx512,
		steps:      make([]step, 0, size),
		operands:   make([]operand, 0, 2*size),
		values:     make([]value, 1, 2*size/3),
		mentions:   make([]mention, 1, 2*size),
		regions:    append(make([]region, 0, size/64), region{end: never}),
		pooled:     make(map[string]int, size/64),
		given:      make(map[givenKey]Reg, size/64),
		words:      make([][banks]Reg, words),
		frameBytes: 8 * words,
	}
	b.mentions[0].position = never
	b.trap = b.Scratch(8 * trapWords)
	b.guard = b.givenAt(General, b.trap.Plus(8*guardWord))
	return b
}

// Emit adds an instruction.
func (b *Builder) Emit(in Inst) {
	op := &in.Op
	memory := op.RM != 0 && in.RM == 0
	s := b.add(machineStep)
	s.op, s.imm = *op, in.Imm
	s.zero = in.Zero && in.Mask != 0
	if memory {
		s.memory = true
		s.area, s.disp, s.scale = in.Mem.area, in.Mem.Disp, in.Mem.Scale
	}
	if op.AX|op.DX != 0 {
		b.fix(in.AX, roleAX, op.AX, rax)
		b.fix(in.DX, roleDX, op.DX, rdx)
	}
	b.name(in.Reg, roleReg, b.merged(&in, in.Reg, op.Reg))
	b.name(in.V, roleV, b.merged(&in, in.V, op.V))
	b.name(in.Is4, roleIs4, op.Is4)
	switch {
	case in.Mask != 0 && op.Flags&ClearsMask != 0:
		b.name(in.Mask, roleMask, Both)
	case in.Mask != 0:
		b.name(in.Mask, roleMask, Use)
	}
	if !memory {
		b.name(in.RM, roleRM, b.merged(&in, in.RM, op.RM))
		return
	}
	if in.Mem.Base != 0 {
		b.name(in.Mem.Base, roleBase, Use)
	}
	if in.Mem.Index != 0 {
		b.name(in.Mem.Index, roleIndex, Use)
	}
}

// Copy sets dst to src, which is general, mask or vector as dst is. It costs nothing if that is src's last use.
func (b *Builder) Copy(dst, src Reg) {
	if b.Class(dst).bank() != b.Class(src).bank() {
		panic("asm: a copy between different kinds of register")
	}
	if dst == src {
		return
	}
	b.add(copyStep)
	b.name(dst, roleReg, Def)
	b.name(src, roleRM, Use)
	b.values[src].copiedTo = dst
}

// Streams says that the code has non-temporal stores, so that it fences them whenever it returns or pauses.
func (b *Builder) Streams() { b.streams = true }

func (b *Builder) position() int32 { return int32(len(b.steps) - 1) }

func (b *Builder) add(kind stepKind) *step {
	b.steps = append(b.steps, step{})
	s := &b.steps[b.position()]
	s.kind, s.first = kind, int32(len(b.operands))
	if kind >= pauseStep {
		b.runStart = b.position()
	}
	return s
}

func (b *Builder) operandsOf(s *step) []operand { return b.operands[s.first:][:s.count] }

func (b *Builder) merged(in *Inst, r Reg, access Access) Access {
	if in.Mask != 0 && access == Def && !in.Zero && b.Class(r).bank() == vectors {
		return Both
	}
	return access
}

func (b *Builder) fix(r Reg, role role, access Access, to phys) {
	if access != 0 {
		b.name(r, role, access)
		b.values[r].prefers = to
		b.fixes = true
	}
}

// name gives the last step an operand, if there is any access to it.
func (b *Builder) name(r Reg, role role, access Access) {
	if access != 0 {
		b.addOperand(r, role, access)
	}
}

func (b *Builder) addOperand(r Reg, role role, access Access) {
	v, now := &b.values[r], b.position()
	if r == 0 || v.given && access != Use {
		panic("asm: an operand is missing, or is read-only and written")
	}
	s := &b.steps[now]
	s.count++
	b.operands = append(b.operands, operand{reg: r, role: role, access: access})

	v.born = min(v.born, now)
	if v.born < b.runStart {
		v.crosses = true
		b.inherit(r, v.last)
	}
	v.last, v.region = now, b.open
	v.low = v.low || s.op.Encoding == VEX
	if v.born == now {
		return
	}
	in := &b.regions[b.open]
	weight := in.frequency
	if role != roleRM && (role != roleV || s.op.Flags&Commutes == 0) {
		weight *= 2
	}
	if s.kind == trapStep {
		b.mention(&v.lists[rareUses], weight)
	} else if access&Use != 0 {
		b.mention(&v.lists[in.uses()], weight)
	}
	if access&Def != 0 {
		b.mention(&v.lists[redefinitions], weight)
	}
}

// inherit tells the open loops that started after a value was last named that they name it.
func (b *Builder) inherit(r Reg, last int32) {
	for loop := b.loopAround(b.open); loop.start > last; loop = b.loopAround(loop.parent) {
		loop.inherited = append(loop.inherited, r)
	}
}

func (b *Builder) loopAround(region int32) *region { return &b.regions[b.regions[region].loop] }

func (b *Builder) mention(l *list, weight int32) {
	entry := int32(len(b.mentions))
	b.mentions = append(b.mentions, mention{position: b.position(), weight: weight})
	if l.head == 0 {
		l.head = entry
	} else {
		b.mentions[l.tail].next = entry
	}
	l.tail = entry
}
