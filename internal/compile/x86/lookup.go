package x86

import (
	"encoding/binary"
	"math/bits"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/compile/x86/asm"
)

// permute returns the lanes of table that index names. Both have lanes of 4 bytes, or of 8.
func (s *selector) permute(table, index value) value {
	table, index = s.load(table), s.load(index)
	switch parts := s.parts(table); {
	case index.scalar:
		return s.lane(s.permute(table, s.splat(index, 2)), 0)
	case parts > 2 || parts == 2 && !s.avx512:
		half := table.lanes() / 2
		lower, upper := s.permute(s.slice(table, 0, half), index), s.permute(s.slice(table, half, half), index)
		return s.choose(ir.Eq, s.with(ir.And, index, uint64(half)), s.constant(index, 0), lower, upper)
	}
	each := s.partLanes(index)
	length := max(s.partBytes(table), s.partBytes(index), 32)
	return s.fromPieces(index.lanes(), each, func(first int) value {
		result := s.permutePart(s.stretched(table, length), s.stretched(s.slice(index, first, each), length))
		return result.as(table.t).spanning(s.partBytes(index))
	})
}

func (s *selector) permutePart(table, index value) value {
	if half := table.lanes() / 2; s.parts(table) == 2 {
		return s.emit(vpermi2.of(int(index.size)), s.clone(index), s.slice(table, 0, half), s.slice(table, half, half), 0)
	}
	if !s.has(vperm.of(int(index.size))) {
		// Lane i of 8 bytes is lanes 2i and 2i+1 of 4.
		twice := s.produce(index.as(ir.Uint64), vpshufd, s.do(ir.Add, index, index), evenDoubled)
		index = s.with(ir.Or, twice, 1<<32).as(ir.Uint32)
	}
	return s.apply(vperm.of(int(index.size)), index, table)
}

// lookup returns entries of a constant table. That is padded to a power of two, so that any index can be cut to fit.
func (s *selector) lookup(t ir.Type, entries *[]uint64, index value) value {
	count := 1 << bits.Len(uint(max(len(*entries), 2)-1))
	if size := t.Size(); size >= 4 && !index.scalar && count*size <= s.width*s.width/16 {
		table := s.table(shapeOf(t, count), func(l int) uint64 { return (*entries)[min(l, len(*entries)-1)] })
		return s.permute(table, s.convert(integer(uint8(size), true), index))
	}
	a := access{shape: shapeOf(storedType(t), index.lanes()), scale: t.Size()}
	a.base = s.reg(s.addressOf(s.pooled(t, entries, count)), 0)
	index = s.with(ir.And, index, uint64(count-1))
	if index.scalar {
		a.index = s.reg(index, 0)
	} else {
		a.indices = index
	}
	return s.restored(t, s.readAll(&a))
}

// pooled returns the address of a table of count entries.
func (s *selector) pooled(t ir.Type, entries *[]uint64, count int) asm.Mem {
	key := pooledTable{entries, t.Size()}
	if m, found := s.tables[key]; found {
		return m
	}
	data := make([]byte, count*key.size+8)
	for i, entry := range *entries {
		binary.LittleEndian.PutUint64(data[i*key.size:], entry)
	}
	if s.tables == nil {
		s.tables = make(map[pooledTable]asm.Mem)
	}
	s.tables[key] = s.b.Pool(data[:count*key.size])
	return s.tables[key]
}

type pooledTable struct {
	entries *[]uint64
	size    int
}
