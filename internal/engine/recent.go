package engine

import (
	"bytes"
	"math/bits"
	"unsafe"

	"github.com/strided/strided/internal/mem"
)

// remembered is enough for the levels of a multigrid cycle, in two colours.
const remembered = 32

// recent holds a value for each of the last keys that it was given. They all have one length.
type recent[V any] struct {
	hashes  [remembered]uint32
	entries []*entry[V]
	last    *entry[V] // that was found
	oldest  int
}

type entry[V any] struct {
	key   []uint64
	value V
	valid bool
}

// find returns the entry for a key. If that is not valid the caller must make it so.
// It may then hold an old value, whose memory can be used again.
func (r *recent[V]) find(key []uint64) *entry[V] {
	if r.last != nil && equalWords(r.last.key, key) {
		return r.last
	}
	hash := hashWords(key)
	for i, other := range r.hashes[:len(r.entries)] {
		if other == hash && equalWords(r.entries[i].key, key) {
			r.last = r.entries[i]
			return r.last
		}
	}
	if len(r.entries) < remembered {
		r.entries = append(r.entries, new(entry[V]))
	}
	r.hashes[r.oldest] = hash
	r.last = r.entries[r.oldest]
	r.oldest = (r.oldest + 1) % remembered
	r.last.key = append(r.last.key[:0], key...)
	r.last.valid = false
	return r.last
}

// hashWords looks at the first words alone, which as a rule tell keys apart.
func hashWords(words []uint64) (hash uint32) {
	for _, word := range words[:min(len(words), 8)] {
		hash = bits.RotateLeft32(hash, 11) + uint32(word)
	}
	return hash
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
