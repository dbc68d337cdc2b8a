package ir

import "slices"

// knownValues finds a pure instruction by what it computes. Each is in the list of its newest
// argument, which is nearly always short. Those without arguments are spread over lists by a hash.
type knownValues struct {
	leaves [1 << leafBits]*Instr
}

const leafBits = 7

// listFor returns the head of the list in which an instruction belongs.
func (k *knownValues) listFor(in *Instr, args []*Instr) **Instr {
	if len(args) == 0 {
		const mix = 0x9e3779b97f4a7c15
		return &k.leaves[(in.Bits^in.Bits>>32+uint64(in.N))*mix>>(64-leafBits)]
	}
	newest := args[0]
	for _, arg := range args[1:] {
		if arg.ID > newest.ID {
			newest = arg
		}
	}
	return &newest.users
}

// findIn returns the first instruction of a list that computes what in does from args, or nil.
func findIn(list, in *Instr, args []*Instr) *Instr {
	for old := list; old != nil; old = old.next {
		if old.Op == in.Op && old.Type == in.Type && old.Lanes == in.Lanes && slices.Equal(old.Args, args) &&
			old.Bits == in.Bits && old.N == in.N && old.With == in.With && old.Table == in.Table {
			return old
		}
	}
	return nil
}
