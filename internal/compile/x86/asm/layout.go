package asm

import "encoding/binary"

// text is encoded instructions that still lack their jumps, their padding and their distances to the pool.
// It has a section for the hot path, one for what is out of line from that, and so on.
type text struct {
	section  // the one that grows, whose entry in sections is stale
	sections []section
	depth    int
	labels   label // how many there are
	bias     int32 // see frameLayout
}

type section struct {
	code  []byte
	marks []mark
}

// mark is something that depends on the final addresses.
type mark struct {
	at   int32 // in code; the end of the instruction, for a poolMark
	ref  int32 // a label, or an offset in the pool
	end  int32 // the final address of what follows it
	kind markKind
	cond Cond
	size uint8 // of the bytes that it inserts
	tail uint8 // the bytes of the instruction that follow a displacement into the pool
}

type markKind uint8

const (
	jumpMark markKind = iota
	labelMark
	alignMark
	poolMark
)

// place says where a mark is.
type place struct{ depth, index int }

const (
	loopAlignment = 32
	shortJump     = 2 // bytes
)

func newText(instructions, bias int) text {
	return text{
		section:  section{code: make([]byte, 0, 8*instructions), marks: make([]mark, 0, instructions/8)},
		sections: make([]section, 1, 4),
		bias:     int32(bias),
	}
}

// goAside starts code that lies out of line, until comeBack.
func (t *text) goAside() { t.switchTo(t.depth + 1) }

func (t *text) comeBack() { t.switchTo(t.depth - 1) }

func (t *text) switchTo(depth int) {
	t.sections[t.depth] = t.section
	if depth == len(t.sections) {
		t.sections = append(t.sections, section{code: make([]byte, 0, cap(t.code)/2), marks: make([]mark, 0, cap(t.marks)/2)})
	}
	t.depth, t.section = depth, t.sections[depth]
}

func (t *text) raw(instructions string) { t.code = append(t.code, instructions...) }

// write adds an instruction, and may change its arguments.
func (t *text) write(f *form, r *fields) {
	if f.memory && f.area == inFrame {
		r[roleBase] = rbp
		f.disp -= t.bias
	}
	t.code = encode(t.code, f, r)
	if f.memory && f.area == inPool {
		t.mark(mark{kind: poolMark, ref: f.disp, tail: f.op.Imm + bit(f.op.Is4 != 0)})
	}
}

func (t *text) mark(m mark) {
	m.at = int32(len(t.code))
	t.marks = append(t.marks, m)
}

// label is a place to jump to. It is bound once.
type label int32

func (t *text) newLabel() label {
	t.labels++
	return t.labels - 1
}

func (t *text) bind(l label) { t.mark(mark{kind: labelMark, ref: int32(l)}) }

func (t *text) align() { t.mark(mark{kind: alignMark}) }

func (t *text) jump(c Cond, to label) place {
	if c != Never {
		t.mark(mark{kind: jumpMark, cond: c, ref: int32(to), size: shortJump})
	}
	return place{t.depth, len(t.marks) - 1}
}

// redirect changes the target of a jump.
func (t *text) redirect(jump place, to label) {
	t.switchTo(t.depth)
	t.sections[jump.depth].marks[jump.index].ref = int32(to)
}

// layOut joins the sections and the pool.
func (t *text) layOut(pool []byte) *Program {
	t.switchTo(0)
	addresses := make([]int32, t.labels)
	size := t.measure(addresses)
	for t.lengthenJumps(addresses) {
		size = t.measure(addresses)
	}

	poolStart := alignUp(size, cacheLine)
	// An instruction may read a whole vector at the address of a smaller constant.
	image := make([]byte, 0, poolStart+len(pool)+cacheLine)
	for _, s := range t.sections {
		done := int32(0)
		for i := range s.marks {
			m := &s.marks[i]
			image = m.apply(append(image, s.code[done:m.at]...), addresses, int32(poolStart))
			done = m.at
		}
		image = append(image, s.code[done:]...)
	}
	for len(image) < poolStart {
		image = append(image, int3)
	}
	return &Program{Image: append(image, pool...)[:cap(image)], TextBytes: size}
}

// measure finds the addresses that follow from the present sizes of the jumps, and returns the last.
func (t *text) measure(addresses []int32) int {
	shift := int32(0)
	for _, s := range t.sections {
		for i := range s.marks {
			m := &s.marks[i]
			switch m.kind {
			case labelMark:
				addresses[m.ref] = m.at + shift
			case alignMark:
				m.size = uint8(-(m.at + shift) & (loopAlignment - 1))
			}
			shift += int32(m.size)
			m.end = m.at + shift
		}
		shift += int32(len(s.code))
	}
	return int(shift)
}

// lengthenJumps gives the long form to the jumps that need it, and reports whether there were any.
func (t *text) lengthenJumps(addresses []int32) (changed bool) {
	for _, s := range t.sections {
		for i := range s.marks {
			m := &s.marks[i]
			if m.kind != jumpMark || m.size != shortJump {
				continue
			}
			if d := addresses[m.ref] - m.end; d != int32(int8(d)) {
				m.size = 5 + bit(m.cond != Always)
				changed = true
			}
		}
	}
	return changed
}

// apply completes an image that ends at the mark.
func (m *mark) apply(image []byte, addresses []int32, poolStart int32) []byte {
	switch m.kind {
	case poolMark:
		binary.LittleEndian.PutUint32(image[m.end-int32(m.tail)-4:], uint32(poolStart+m.ref-m.end))
	case alignMark:
		for left := int(m.size); left > 0; left -= len(nops) - 1 {
			image = append(image, nops[min(left, len(nops)-1)]...)
		}
	case jumpMark:
		return m.appendJump(image, addresses[m.ref]-m.end)
	}
	return image
}

func (m *mark) appendJump(image []byte, distance int32) []byte {
	switch {
	case m.size == shortJump && m.cond == Always:
		return append(image, 0xeb, byte(distance))
	case m.size == shortJump:
		return append(image, 0x70|byte(m.cond), byte(distance))
	case m.cond == Always:
		image = append(image, 0xe9)
	default:
		image = append(image, 0x0f, 0x80|byte(m.cond))
	}
	return binary.LittleEndian.AppendUint32(image, uint32(distance))
}
