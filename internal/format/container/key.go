package container

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/strided/strided/internal/mem"
)

// maxSpeltKey is the length from which a key with parts is numbered, not spelt out.
const maxSpeltKey = 1024

// walkKey passes over key i of a map, and extends the map's name to that of the key's
// value: M.rho, M[7] or M[{X:1,Y:1}]. A key that its text would not identify is a value
// of its own, M[key#0], and the one that it leads to is M[#0].
func (w *Walker) walkKey(storedType, i, depth int) {
	parent := len(w.name)
	switch {
	case !w.Names:
		w.Walk(storedType, depth)
	case w.Types[storedType].Kind == String:
		w.walkSpeltKey(storedType, depth)
		w.name = appendKey(w.name, string(w.value.Data))
	case w.spellKey(storedType, depth):
		w.walkSpeltKey(storedType, depth)
		w.name = fmt.Appendf(w.name, "[%s]", w.key)
	default:
		w.name = appendIndex(w.name, "key#", i)
		w.Walk(storedType, depth)
		w.name = appendIndex(w.name[:parent], "#", i)
	}
}

func (w *Walker) walkSpeltKey(storedType, depth int) {
	w.inName = true
	w.Walk(storedType, depth)
	w.inName = false
}

// spellKey sets w.key to the text of the next value, without passing it. It reports
// whether no other key can have that text.
func (w *Walker) spellKey(storedType, depth int) bool {
	start := *w.Cursor
	w.key = w.key[:0]
	spelt := w.spell(storedType, depth)
	*w.Cursor = start
	return spelt
}

// spell appends a value to w.key. It gives up at what refers to memory or to a record,
// and at NaN, which a map may have as many keys.
func (w *Walker) spell(storedType, depth int) bool {
	t := &w.Types[storedType]
	w.begin(t, storedType, depth)
	if !w.Enter(depth) || len(w.key) >= maxSpeltKey {
		return false
	}
	switch v := &w.value; t.Kind {
	case String:
		w.key = strconv.AppendQuote(w.key, string(v.Data))
	case Binary, Time:
		w.key = AppendMarshalled(w.key, t, v.Data, v.Zone)
	case Struct:
		return w.spellParts("{}", len(t.Fields), func(i int) bool {
			w.key = append(w.key, t.Fields[i].Name+":"...)
			return w.spell(t.Fields[i].Type, depth+1)
		})
	case Array:
		return w.spellParts("[]", t.Len, func(int) bool { return w.spell(t.Elem, depth+1) })
	case Interface:
		if v.Nil {
			w.key = append(w.key, "nil"...)
			return true
		}
		concrete := v.Holds
		w.key = append(w.key, w.Types[concrete].Name...)
		return w.spellParts("()", 1, func(int) bool { return w.spell(concrete, depth+1) })
	default:
		if t.Kind.Scalar() == mem.Opaque {
			return false
		}
		start := len(w.key)
		w.key = AppendScalar(w.key, t.Kind.Scalar(), v.Data)
		return !bytes.Contains(w.key[start:], []byte("NaN"))
	}
	return true
}

// spellParts appends a list of n parts between a pair of brackets.
func (w *Walker) spellParts(brackets string, n int, part func(i int) bool) bool {
	w.key = append(w.key, brackets[0])
	for i := range n {
		if i > 0 {
			w.key = append(w.key, ',')
		}
		if !part(i) {
			return false
		}
	}
	w.key = append(w.key, brackets[1])
	return true
}
