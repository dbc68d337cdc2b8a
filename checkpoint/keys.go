package checkpoint

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"reflect"
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
)

// copyEntries returns a map's keys and values as two lists. Each value has its own copy,
// since the arrays in it are written later.
func (p *plan) copyEntries(m address) (keys, values address, n int) {
	entries := p.mapAt(m)
	n = entries.Len()
	keys, values = mem.NewSlice(p.key.typ, n), mem.NewSlice(p.elem.typ, n)
	keyList, valueList := reflect.SliceAt(p.key.typ, keys, n), reflect.SliceAt(p.elem.typ, values, n)
	for i, entry := 0, entries.MapRange(); i < n && entry.Next(); i++ {
		keyList.Index(i).SetIterKey(entry)
		valueList.Index(i).SetIterValue(entry)
	}
	return keys, values, n
}

// maxSortedKeys is the size of the largest map that is stored by rising key, for people
// to read. Larger ones are stored by a checksum of the key, which is much faster.
const maxSortedKeys = 1 << 14

// checksum spreads the entries of a large map evenly.
func checksum(b []byte) uint32 { return crc32.Checksum(b, crc32.MakeTable(crc32.Castagnoli)) }

// entries appends a map, in an order that depends on its contents alone.
func (e *encoder) entries(p *plan, m address, depth int) error {
	keys, values, n := p.copyEntries(m)
	if n > 0 && p.key.has((*plan).isInterface) {
		return fault.New(fault.ErrType, "the keys of a %s hold interfaces, which could not be loaded", p.typ)
	}
	e.number(n)
	if n > maxSortedKeys && p.key.isPlain() && p.elem.isPlain() {
		return e.plainEntries(p, keys, values, n, depth)
	}
	order, twins := sortByBytes(n, n > maxSortedKeys, func(buffer []byte, i int) []byte { return appendKey(buffer, p.key, p.key.index(keys, i), true) })
	for _, i := range twins {
		if p.mapAt(m).MapIndex(p.key.value(p.key.index(keys, i))).IsValid() { // unlike one with a NaN
			return fault.New(fault.ErrType, "two of its keys differ only in what is not saved of a %s, so a load would lose one", p.key.name)
		}
	}
	for _, i := range order {
		e.value(p.key, p.key.index(keys, i), depth)
		e.value(p.elem, p.elem.index(values, i), depth)
	}
	return nil
}

// sortByBytes orders n things by their bytes, or by the checksums of those first.
// It also returns some that have the same bytes as another, if there are any.
func sortByBytes(n int, byChecksum bool, appendBytes func(buffer []byte, i int) []byte) (order, twins []int) {
	var a, b []byte
	compare := func(i, j int) int {
		a, b = appendBytes(a[:0], i), appendBytes(b[:0], j)
		order := bytes.Compare(a, b)
		if order == 0 && i != j {
			twins = append(twins, i)
		}
		return order
	}
	const indexBits = 36
	ranked := make([]uint64, n)
	for i := range ranked {
		ranked[i] = uint64(i)
		if byChecksum {
			a = appendBytes(a[:0], i)
			ranked[i] |= uint64(checksum(a)) << indexBits
		}
	}
	slices.Sort(ranked)
	order = make([]int, n)
	for from, to := 0, 0; from < n; from = to {
		for ; to < n && ranked[to]>>indexBits == ranked[from]>>indexBits; to++ {
			order[to] = int(ranked[to] % (1 << indexBits))
		}
		if to-from > 1 {
			slices.SortFunc(order[from:to], compare)
		}
	}
	return order, twins
}

// appendKey appends bytes that sort as the saved parts of a key do. A pointer sorts by
// its target, if that is to be followed, and then by its address.
func appendKey(b []byte, p *plan, at address, follow bool) []byte {
	switch p.kind {
	case container.String:
		return appendEnded(b, *p.text(at))
	case container.Binary, container.Time:
		data, _ := p.marshaller(at).MarshalBinary() // the encoder reports a failure
		if p.kind == container.Time {
			b = appendEnded(b, zoneOf(*p.time(at)).Name)
		}
		return appendEnded(b, string(data))
	case container.Struct:
		for _, f := range p.fields {
			b = appendKey(b, f.plan, part(at, f.offset), follow)
		}
	case container.Array, container.NumberArray:
		for i := range p.len {
			b = appendKey(b, p.elem, p.elem.index(at, i), follow)
		}
	case container.Pointer:
		target := p.referent(at).data
		if follow && target != nil {
			b = appendKey(append(b, 1), p.elem, target, false)
		}
		if follow {
			b = binary.BigEndian.AppendUint64(append(b, 0), uint64(uintptr(target)))
		}
	default:
		return appendNumber(b, p.value(at))
	}
	return b
}

// appendEnded appends text and an end that sorts below any more text.
func appendEnded(b []byte, text string) []byte {
	for i := range len(text) {
		b = append(b, text[i])
		if text[i] == 0 {
			b = append(b, 1)
		}
	}
	return append(b, 0, 0)
}

// appendNumber appends a bool or a number, and nothing for any other value.
func appendNumber(b []byte, v reflect.Value) []byte {
	const sign = 1 << 63
	switch {
	case v.Kind() == reflect.Bool && v.Bool():
		return append(b, 1)
	case v.Kind() == reflect.Bool:
		return append(b, 0)
	case v.CanInt():
		return binary.BigEndian.AppendUint64(b, uint64(v.Int())^sign)
	case v.CanUint():
		return binary.BigEndian.AppendUint64(b, v.Uint())
	case v.CanComplex():
		return appendNumber(appendNumber(b, reflect.ValueOf(real(v.Complex()))), reflect.ValueOf(imag(v.Complex())))
	case v.CanFloat() && math.IsNaN(v.Float()): // below all numbers
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, 0), math.Float64bits(v.Float()))
	case v.CanFloat() && v.Float() < 0:
		return binary.BigEndian.AppendUint64(b, ^math.Float64bits(v.Float()))
	case v.CanFloat(): // -0 is the same key as 0
		return binary.BigEndian.AppendUint64(b, math.Float64bits(v.Float())|sign)
	}
	return b
}
