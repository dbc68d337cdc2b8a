package x86

import (
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// Immediates that choose among four lanes, with two bits for each.
const (
	evenLanes     = 0b10_00_10_00
	oddLanes      = 0b11_01_11_01
	middleSwapped = 0b11_01_10_00
	evenDoubled   = 0b10_10_00_00
)

// unwanted is where a lane comes from whose value does not matter.
const unwanted = -1

// reach returns the bytes across which one instruction can move lanes of a size at will.
func (s *selector) reach(size uint8) int {
	if size < 4 && !s.avx512 {
		return 16
	}
	return s.width
}

// chunks cuts vectors of one shape into pieces within reach.
func (s *selector) chunks(vectors ...value) (chunks []value) {
	for _, x := range vectors {
		each := min(int(x.bytes), s.reach(x.size)) / int(x.size)
		for first := 0; first < x.lanes(); first += each {
			chunks = append(chunks, s.slice(x, first, each))
		}
	}
	return chunks
}

// route is the lanes of a result that come from one source.
type route struct {
	source value
	from   [64]int8 // for each lane of the result, that of the source, or unwanted
}

func newRoute(source value) route {
	r := route{source: source}
	for l := range r.from {
		r.from[l] = unwanted
	}
	return r
}

// rearrange returns a vector whose lane l is lane from(l) of the chunks, taken end to end.
func (s *selector) rearrange(lanes int, chunks []value, from func(l int) int) value {
	size := int(chunks[0].size)
	each := min(lanes, s.width/size)
	bytes := each * size
	length := max(bytes, int(chunks[0].bytes), 16)
	return s.fromPieces(lanes, each, func(first int) value {
		if half := each / 2; length > s.reach(uint8(size)) {
			lower, upper := s.routes(chunks, 16, first, half, from), s.routes(chunks, 16, first+half, half, from)
			return s.shuffleBytes(s.sideBySide(lower, upper))
		}
		switch routes := s.routes(chunks, length, first, each, from); {
		case length == 16:
			return s.shuffleBytes(routes).spanning(bytes)
		case s.avx512:
			return s.permuteAll(routes).spanning(bytes)
		default:
			return s.permuteAndBlend(routes).spanning(bytes)
		}
	})
}

// routes returns those for some lanes of a result, from a first one, with sources of a length.
func (s *selector) routes(chunks []value, length, first, lanes int, from func(l int) int) []route {
	taken := make([]int, 0, 8)
	routes := make([]route, 0, maxStride)
	each := chunks[0].lanes()
	for l := range lanes {
		at := from(first + l)
		if at == unwanted {
			continue
		}
		if !slices.Contains(taken, at/each) {
			taken = append(taken, at/each)
			routes = append(routes, newRoute(s.stretched(chunks[at/each], length)))
		}
		routes[slices.Index(taken, at/each)].from[l] = int8(at % each)
	}
	return routes
}

// sideBySide joins routes of 16 bytes in pairs, which vpshufb follows at once. Each half counts its lanes from 0.
// The halves have as many sources as each other, since all that is rearranged follows a pattern that repeats.
func (s *selector) sideBySide(lower, upper []route) []route {
	for i := range lower {
		copy(lower[i].from[lower[i].source.lanes():], upper[i].from[:])
		lower[i].source = s.concat(lower[i].source, upper[i].source)
	}
	return lower
}

// stretched returns x as the start of a longer register.
func (s *selector) stretched(x value, bytes int) value {
	if int(x.bytes) >= bytes {
		return x
	}
	return s.located(x.shape().spanning(bytes), place{kind: inVariable, reg: s.reg(x, 0)})
}

// shuffleBytes follows routes that stay within each 16 bytes.
func (s *selector) shuffleBytes(routes []route) (result value) {
	const zeroed = 0x80
	for i := range routes {
		r := &routes[i]
		size := int(r.source.size)
		control := s.table(shapeOf(ir.Uint8, int(r.source.bytes)), func(b int) uint64 {
			if r.from[b/size] == unwanted {
				return zeroed
			}
			return uint64(int(r.from[b/size])*size + b%size)
		})
		moved := s.apply(vpshufb, r.source, control)
		if i > 0 {
			moved = s.apply(vpor, result, moved)
		}
		result = moved
	}
	return result
}

// indices returns the lanes of a route as a vector.
func (s *selector) indices(r *route) value {
	return s.table(r.source.unsigned(), func(l int) uint64 { return uint64(max(r.from[l], 0)) })
}

// permuteAll follows routes with AVX-512, which takes lanes from two registers at once.
func (s *selector) permuteAll(routes []route) value {
	all := routes[0]
	size, lanes := int(all.source.size), all.source.lanes()
	if len(routes) == 1 {
		return s.emit(vperm.of(size), s.fresh(all.source.shape()), s.indices(&all), all.source, 0)
	}
	for i := range routes[1:] {
		next := &routes[1+i]
		for l, from := range next.from[:lanes] {
			if from != unwanted {
				all.from[l] = int8(lanes) + from
			}
		}
		all.source = s.emit(vpermi2.of(size), s.clone(s.indices(&all)), all.source, next.source, 0).as(next.source.t)
		for l := range lanes {
			all.from[l] = int8(l)
		}
	}
	return all.source
}

// permuteAndBlend follows routes of 32 bytes with AVX2. Sources whose lanes are not in each other's way share a permutation.
func (s *selector) permuteAndBlend(routes []route) (result value) {
	for len(routes) > 0 {
		r := routes[0]
		routes = routes[1:]
		for len(routes) > 0 && r.sourceWords()&routes[0].sourceWords() == 0 {
			r.source = s.applyImm(vpblendd, r.source, routes[0].source, routes[0].sourceWords())
			for l, from := range routes[0].from[:8] {
				r.from[l] = max(r.from[l], from)
			}
			routes = routes[1:]
		}
		moved := s.permuteOne(&r)
		if result != none {
			moved = s.applyImm(vpblendd, result, moved, r.resultWords())
		}
		result = moved
	}
	return result
}

func (s *selector) permuteOne(r *route) value {
	imm, moves := 0, false
	for l, from := range r.from[:r.source.lanes()] {
		imm |= int(from&3) << (2 * l)
		moves = moves || from != unwanted && int(from) != l
	}
	switch {
	case !moves:
		return r.source
	case r.source.size == 8:
		return s.produce(r.source, vpermqImm, r.source, imm)
	}
	return s.emit(vperm.of(4), s.fresh(r.source.shape()), s.indices(r), r.source, 0)
}

// words returns a bit for each 4 bytes of a lane.
func (r *route) words(lane int) int {
	each := int(r.source.size) / 4
	return (1<<each - 1) << (lane * each)
}

func (r *route) sourceWords() (set int) {
	for _, from := range r.from[:8] {
		if from != unwanted {
			set |= r.words(int(from))
		}
	}
	return set
}

func (r *route) resultWords() (set int) {
	for l, from := range r.from[:8] {
		if from != unwanted {
			set |= r.words(l)
		}
	}
	return set
}

func (s *selector) reverse(x value) value {
	return s.rearrange(x.lanes(), s.chunks(x), func(l int) int { return x.lanes() - 1 - l })
}

// interleave returns as many vectors as it takes. End to end, they have the first lane of each field, then the second, and so on.
// Each field is one part.
func (s *selector) interleave(fields []value) []value {
	count, lanes := len(fields), fields[0].lanes()
	switch {
	case count == 4:
		even, odd := s.interleave([]value{fields[0], fields[2]}), s.interleave([]value{fields[1], fields[3]})
		return append(s.interleave([]value{even[0], odd[0]}), s.interleave([]value{even[1], odd[1]})...)
	case count == 2 && (fields[0].bytes == 16 || fields[0].bytes == 32 && !s.avx512):
		x, y := fields[0], fields[1]
		low, high := s.apply(vpunpckl.of(int(x.size)), x, y), s.apply(vpunpckh.of(int(x.size)), x, y)
		if x.bytes == 16 || s.twisted {
			return []value{low, high}
		}
		const lowerHalves, upperHalves = 0x20, 0x31
		return []value{s.applyImm(vperm2i128, low, high, lowerHalves), s.applyImm(vperm2i128, low, high, upperHalves)}
	}
	chunks := s.chunks(fields...)
	results := make([]value, count)
	for i := range results {
		results[i] = s.rearrange(lanes, chunks, func(l int) int {
			at := i*lanes + l
			return at%count*lanes + at/count
		})
	}
	return results
}
