package checkpoint

import (
	"slices"
	"unsafe"
)

// identity is what makes two references the same.
type identity struct {
	plan *plan
	data unsafe.Pointer
	len  int
}

// identities numbers what it is given. It does the work of a map, several times
// as fast, by finding neighbours in memory in neighbouring chains.
type identities struct {
	known    []identity
	previous []int32 // in the same chain, plus 1
	pages    map[uintptr]*chains
	page     uintptr // the last that was used
	chains   *chains
}

const (
	chainBytes = 128
	pageBytes  = 32 << 10
	// maxChain keeps the time linear among many slices with one start. Two that are
	// the same but too far apart in a chain are still known to share memory.
	maxChain = 256
)

// chains holds the last number, plus 1, for each part of a page of memory.
type chains [pageBytes / chainBytes]int32

// number returns the number of an identity, and whether it had it before.
func (s *identities) number(id identity) (n int, seen bool) {
	address := uintptr(id.data)
	if page := address / pageBytes; page != s.page || s.chains == nil {
		if s.pages == nil {
			s.pages = map[uintptr]*chains{}
		}
		if s.page, s.chains = page, s.pages[page]; s.chains == nil {
			s.chains = new(chains)
			s.pages[page] = s.chains
		}
	}
	head := &s.chains[address%pageBytes/chainBytes]
	for next, steps := *head, 0; next > 0 && steps < maxChain; next, steps = s.previous[next-1], steps+1 {
		if s.known[next-1] == id {
			return int(next - 1), true
		}
	}
	s.previous = push(s.previous, *head)
	*head = int32(len(s.previous))
	s.known = push(s.known, id)
	return len(s.known) - 1, false
}

// anonymous returns a number for something that is the same as no other.
func (s *identities) anonymous() int {
	s.known, s.previous = push(s.known, identity{}), push(s.previous, 0)
	return len(s.known) - 1
}

// push is append that always doubles, since these lists grow long and die young.
func push[T any](s []T, x T) []T {
	if len(s) == cap(s) {
		s = slices.Grow(s, len(s)+8)
	}
	return append(s, x)
}
