package asm

import (
	"encoding/binary"
	"math"
)

// Reg is a virtual register. The zero Reg is none.
type Reg int32

// Class is the kind and size of a register. An instruction may name a vector at any length,
// but the bytes past those of its class are garbage.
type Class uint8

// The classes.
const (
	General Class = iota
	Mask
	Vec8 // a float in the first lane
	Vec16
	Vec32
	Vec64
	classes
)

// Bytes returns the size of a register of the class.
func (c Class) Bytes() int { return int([classes]uint8{8, 8, 8, 16, 32, 64}[c]) }

// VectorOf returns the least class of vector that holds some bytes.
func VectorOf(bytes int) Class {
	c := Vec8
	for c.Bytes() < bytes {
		c++
	}
	return c
}

// bank is a set of machine registers: general, mask or vector.
type bank uint8

const (
	generals bank = iota
	masks
	vectors
	banks
)

func (c Class) bank() bank { return min(bank(c), vectors) }

// value is all that is known of a Reg. Positions are indices into Builder.steps.
type value struct {
	class    Class
	given    bool // it is a constant or a parameter, and so always at home
	low      bool // an instruction cannot reach it in the upper 16 vector registers
	crosses  bool // it is named in more than one run of straight code
	at       phys // where it is now, or nowhere
	prefers  phys
	goal     phys // where a join needs it; nowhere at other times
	area     area // with offset, its home in memory; anywhere until it has one
	offset   int32
	copiedTo Reg
	born     int32 // the position that first names it; before all others if given
	last     int32 // the position that last names it
	region   int32 // the innermost around last
	bit      int32 // its place in a set of live values
	keptBy   int32 // one more than the start of the innermost loop that keeps it in a register
	lists    [lists]list
}

// The lists of the places where a value is named.
const (
	hotUses = iota
	rareUses
	redefinitions
	lists
)

// list is a chain through Builder.mentions, in the order of the code. Entry 0 ends all chains.
type list struct{ head, tail int32 }

type mention struct {
	position int32
	next     int32
	weight   int32 // a guess at the cost of not having the value in a register
}

const never = math.MaxInt32

// New returns a register that holds garbage. Its life starts at the first instruction that names it:
// so a variable that is to pass from one turn of a loop to the next must be set before the loop.
func (b *Builder) New(c Class) Reg {
	b.values = append(b.values, value{})
	v := &b.values[len(b.values)-1]
	v.class, v.born = c, never
	v.at, v.prefers, v.goal = nowhere, nowhere, nowhere
	return Reg(len(b.values) - 1)
}

// Class returns the class of a register.
func (b *Builder) Class(r Reg) Class { return b.values[r].class }

// Constant returns a read-only register that holds data, followed by zeros. It is valid everywhere,
// whenever it was asked for, and costs nothing until it is used.
func (b *Builder) Constant(c Class, data []byte) Reg {
	var padded [64]byte
	copy(padded[:], data)
	home := b.Pool(padded[:c.Bytes()])
	key := givenKey{home.Disp, int32(c)}
	r := b.given[key]
	if r == 0 {
		r = b.givenAt(c, home)
		b.given[key] = r
	}
	return r
}

// Int returns a General constant.
func (b *Builder) Int(n int64) Reg {
	var data [8]byte
	binary.LittleEndian.PutUint64(data[:], uint64(n))
	return b.Constant(General, data[:])
}

// intOf returns the number in a General constant.
func (b *Builder) intOf(v *value) int64 { return int64(binary.LittleEndian.Uint64(b.pool[v.offset:])) }

// Param returns a read-only register, of a class of 8 bytes, that holds a word of the frame.
// It is valid everywhere. The code must not write to that word.
func (b *Builder) Param(c Class, word int) Reg {
	r := &b.words[word][c.bank()]
	if *r == 0 {
		*r = b.givenAt(c, b.Word(word))
	}
	return *r
}

// givenKey names a constant.
type givenKey struct {
	offset int32 // in the pool
	class  int32
}

func (b *Builder) givenAt(c Class, home Mem) Reg {
	r := b.New(c)
	v := &b.values[r]
	v.given, v.crosses, v.born = true, true, -1
	v.area, v.offset = home.area, home.Disp
	return r
}

// Pool returns the address of read-only data, aligned to its size up to 64 bytes. Equal data is kept once.
func (b *Builder) Pool(data []byte) Mem {
	offset, found := b.pooled[string(data)]
	if !found {
		offset = alignUp(len(b.pool), alignmentOf(len(data)))
		b.pool = append(b.pool, make([]byte, offset-len(b.pool))...)
		b.pool = append(b.pool, data...)
		b.pooled[string(data)] = offset
	}
	return Mem{area: inPool, Disp: int32(offset)}
}

// Word returns the address of one of the caller's words of the frame.
func (b *Builder) Word(n int) Mem { return Mem{area: inFrame, Disp: int32(8 * n)} }

// Scratch returns the address of new bytes in the frame, aligned as in Pool. They outlast a pause.
func (b *Builder) Scratch(bytes int) Mem {
	offset := alignUp(b.frameBytes, alignmentOf(bytes))
	b.frameBytes = offset + bytes
	return Mem{area: inFrame, Disp: int32(offset)}
}

func alignmentOf(bytes int) int { return VectorOf(min(bytes, cacheLine)).Bytes() }

func alignUp(n, power int) int { return (n + power - 1) &^ (power - 1) }

const cacheLine = 64
