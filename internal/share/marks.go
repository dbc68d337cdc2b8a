package share

import (
	"cmp"
	"math"
	"slices"
)

// Marks is a set of bytes of memory, with a bit for each. It takes a region for all
// between its bounds. The zero Marks is empty.
type Marks struct {
	pages map[uintptr]*page
	// recent spares most lookups, since neighbours in a state are often so in memory.
	recent [8]struct {
		number uintptr
		page   *page
	}
}

const pageBytes = 32 << 10

type page [pageBytes / 64]uint64

// full stands for every page that is marked as a whole. It is never written.
var full = func() *page {
	p := new(page)
	for i := range p {
		p[i] = math.MaxUint64
	}
	return p
}()

// Add marks a region, and reports whether any of it was marked before.
func (m *Marks) Add(r Region) (touched bool) { return m.visit(r, true) }

// Touches reports whether any of a region is marked.
func (m *Marks) Touches(r Region) bool { return m.pages != nil && m.visit(r, false) }

func (m *Marks) visit(r Region, mark bool) (touched bool) {
	for at, end := r.Start, r.end(); at < end; {
		number, from := at/pageBytes, at%pageBytes
		n := min(end-at, pageBytes-from)
		p := m.find(number)
		switch {
		case p == full:
			touched = true
		case p != nil:
			touched = p.visit(from, from+n, mark) || touched
		case mark && n == pageBytes:
			m.keep(number, full)
		case mark:
			p = new(page)
			p.visit(from, from+n, true)
			m.keep(number, p)
		}
		at += n
	}
	return touched
}

func (m *Marks) find(number uintptr) *page {
	recent := &m.recent[number%uintptr(len(m.recent))]
	if recent.number != number || recent.page == nil {
		recent.number, recent.page = number, m.pages[number]
	}
	return recent.page
}

func (m *Marks) keep(number uintptr, p *page) {
	if m.pages == nil {
		m.pages = map[uintptr]*page{}
	}
	m.pages[number] = p
}

func (p *page) visit(from, to uintptr, mark bool) (touched bool) {
	for from < to {
		n := min(to-from, 64-from%64)
		bits := uint64(math.MaxUint64) >> (64 - n) << (from % 64)
		touched = touched || p[from/64]&bits != 0
		if mark {
			p[from/64] |= bits
		}
		from += n
	}
	return touched
}

// Census sorts very many regions into those that overlap no other for certain, and
// the suspects, of which there are few as a rule. All are added before any is asked about.
type Census struct {
	once, twice Marks    // of the small regions
	large       []Region // which are all suspects
	sorted      bool
}

// smallBytes is the size up to which it is cheaper to mark a region than to list it.
const smallBytes = 4096

// Add counts a region, and reports whether it is a suspect already. One that is added
// twice always is.
func (c *Census) Add(r Region) (suspect bool) {
	switch {
	case r.Size > smallBytes:
		c.large = append(c.large, r)
	case c.once.Add(r):
		c.twice.Add(r)
	default:
		return false
	}
	return true
}

// Suspects reports whether a region that was added may overlap another.
func (c *Census) Suspects(r Region) bool {
	return r.Size > smallBytes || c.twice.Touches(r) || c.meetsLarge(r)
}

// Meets reports whether a region that was not added overlaps the bounds of one that was.
func (c *Census) Meets(r Region) bool { return c.once.Touches(r) || c.meetsLarge(r) }

func (c *Census) meetsLarge(r Region) bool {
	if !c.sorted {
		c.mergeLarge()
	}
	after, _ := slices.BinarySearchFunc(c.large, r.end(), func(large Region, end uintptr) int { return cmp.Compare(large.Start, end) })
	return after > 0 && c.large[after-1].end() > r.Start
}

// mergeLarge leaves the large regions sorted and apart.
func (c *Census) mergeLarge() {
	slices.SortFunc(c.large, func(a, b Region) int { return cmp.Compare(a.Start, b.Start) })
	apart := c.large[:0]
	for _, r := range c.large {
		if last := len(apart) - 1; last >= 0 && r.Start < apart[last].end() {
			apart[last].Size = max(apart[last].Size, int(r.end()-apart[last].Start))
		} else {
			apart = append(apart, r)
		}
	}
	c.large, c.sorted = apart, true
}
