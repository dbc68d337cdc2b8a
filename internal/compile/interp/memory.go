package interp

import (
	"cmp"
	"reflect"
	"slices"
	"sort"

	"github.com/strided/strided/internal/mem"
)

// Region is memory that a kernel may read, and perhaps write. Regions may overlap.
type Region struct {
	Bytes    []byte
	Writable bool
}

// Address returns the address by which a kernel reaches the first byte.
func (r Region) Address() uint64 { return uint64(reflect.ValueOf(r.Bytes).Pointer()) }

func (r Region) end() uint64 { return r.Address() + uint64(len(r.Bytes)) }

// Regions returns what a kernel may touch of an operand: it may read all from the lowest element
// to the highest, and if the operand is written, write the elements alone.
func Regions(d *mem.Desc, written bool) []Region {
	if d == nil || d.Len == 0 {
		return nil
	}
	offsets := []int{0}
	for axis, extent := range d.Extents() {
		for _, offset := range offsets {
			for index := 1; index < extent; index++ {
				offsets = append(offsets, offset+index*d.Pitch[axis])
			}
		}
	}
	lowest := slices.Min(offsets)
	regions := []Region{{Bytes: bytesAt(d, lowest, slices.Max(offsets)-lowest+d.Elem.Size)}}
	if written {
		for _, offset := range offsets {
			regions = append(regions, Region{Bytes: bytesAt(d, offset, d.Elem.Size), Writable: true})
		}
	}
	return regions
}

// space is some regions in order of address, none of which lies within another.
type space []Region

func newSpace(regions []Region, forWriting bool) (s space) {
	byAddress := func(a, b Region) int { return cmp.Compare(a.Address(), b.Address()) }
	for _, r := range slices.SortedFunc(slices.Values(regions), byAddress) {
		if (r.Writable || !forWriting) && (len(s) == 0 || r.end() > s[len(s)-1].end()) {
			s = append(s, r)
		}
	}
	return s
}

// from returns the memory from an address to the end of its region, or nil.
func (s space) from(address uint64) []byte {
	last := sort.Search(len(s), func(i int) bool { return s[i].Address() > address }) - 1
	if last < 0 || address >= s[last].end() {
		return nil
	}
	return s[last].Bytes[address-s[last].Address():]
}

// covers reports whether there is no gap between two addresses.
func (s space) covers(lo, hi uint64) bool {
	for lo < hi {
		memory := s.from(lo)
		if memory == nil {
			return false
		}
		lo += uint64(len(memory))
	}
	return true
}
