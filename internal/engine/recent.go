package engine

import (
	"bytes"
	"math/bits"
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// remembered is enough for the levels of a multigrid cycle, in two colours.
const remembered = 32

// recent holds a value for each of the last keys that it was given.
type recent[V any] struct {
	hashes  [remembered]uint64
	entries []*entry[V]
	oldest  int
}

type entry[V any] struct {
	key   []uint64
	value V
	valid bool
}

// find returns the entry for a key, whose first telling words as a rule tell it from others. If the
// entry is not valid the caller may make it so. It may then hold an old value, whose memory can be used again.
func (r *recent[V]) find(key []uint64, telling int) *entry[V] {
	var hash uint64
	for _, word := range key[:min(len(key), telling)] {
		hash = bits.RotateLeft64(hash, 11) + word
	}
	for i, other := range r.hashes[:len(r.entries)] {
		if other == hash && equalWords(r.entries[i].key, key) {
			return r.entries[i]
		}
	}
	if len(r.entries) < remembered {
		r.entries = append(r.entries, new(entry[V]))
	}
	e := r.entries[r.oldest]
	e.key = append(e.key[:0], key...)
	e.valid = false
	r.hashes[r.oldest] = hash
	r.oldest = (r.oldest + 1) % remembered
	return e
}

// equalWords is slices.Equal, but compares many words at a time.
func equalWords(a, b []uint64) bool { return bytes.Equal(bytesOf(a), bytesOf(b)) }

func bytesOf(words []uint64) []byte { return mem.BytesAt(mem.Start(words), 8*len(words)) }

// alignedWords returns n zero words that start a cache line, and share their last with nothing else.
func alignedWords(n int) []uint64 {
	const line = 8
	words := make([]uint64, n+2*line)
	skip := -uintptr(unsafe.Pointer(&words[0])) / 8 % line
	return words[skip:][:n]
}
