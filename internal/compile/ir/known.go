package ir

import "slices"

// knownValues finds a pure instruction by what it computes. It is an open-addressed table
// because a map's key could not hold the arguments, and lookups are most of a Builder's time.
type knownValues struct {
	slots []*Instr // a power of two of them
	used  int
}

// find returns the slot that holds the instruction, or that the caller must put it in.
func (k *knownValues) find(in *Instr, args []*Instr) **Instr {
	if 2*k.used >= len(k.slots) {
		k.grow()
	}
	const mix = 0x9e3779b97f4a7c15
	hash := (uint64(in.Op)<<16 | uint64(in.Type)<<8 | uint64(in.Lanes)) * mix
	hash = (hash ^ in.Bits ^ in.Bits>>32 ^ uint64(in.N)<<8 ^ uint64(in.Offset)) * mix
	for _, arg := range args {
		hash = (hash + uint64(arg.ID)) * mix
	}
	for at := hash >> 32; ; at++ {
		slot := &k.slots[at&uint64(len(k.slots)-1)]
		old := *slot
		if old == nil {
			k.used++
			return slot
		}
		if old.Op == in.Op && old.Type == in.Type && old.Lanes == in.Lanes && slices.Equal(old.Args, args) && old.Attr == in.Attr {
			return slot
		}
	}
}

func (k *knownValues) grow() {
	old := k.slots
	k.slots, k.used = make([]*Instr, max(4*len(old), 256)), 0
	for _, in := range old {
		if in != nil {
			*k.find(in, in.Args) = in
		}
	}
}
