package random

import (
	"slices"
	"strings"
)

var (
	integers   = []string{"int", "int", "int64", "int32", "int32", "int16", "int8", "uint", "uint64", "uint32", "uint16", "uint8", "uint8"}
	numbers    = append([]string{"float64", "float32", "Kelvin"}, slices.Compact(slices.Clone(integers))...)
	scalars    = append([]string{"bool"}, numbers...)
	composites = []string{"Body", "Pixel", "Pair", "Nested", "[3]float32", "[2]int"}
)

// part is a scalar within a type.
type part struct{ path, typ string }

var compositeParts = map[string][]part{
	"Body":       {{".X", "float64"}, {".Y", "float64"}, {".Mass", "float32"}, {".Kind", "uint8"}, {".Live", "bool"}},
	"Pixel":      {{".R", "uint8"}, {".G", "uint8"}, {".B", "uint8"}},
	"Pair":       {{".Re", "float64"}, {".Im", "float64"}},
	"Nested":     {{".V[0]", "int32"}, {".V[1]", "int32"}, {".W.A", "int16"}, {".W.B", "uint16"}, {".F", "float32"}},
	"[3]float32": {{"[0]", "float32"}, {"[1]", "float32"}, {"[2]", "float32"}},
	"[2]int":     {{"[0]", "int"}, {"[1]", "int"}},
}

func partsOf(typ string) []part {
	if parts, ok := compositeParts[typ]; ok {
		return parts
	}
	return []part{{"", typ}}
}

func isFloat(typ string) bool { return strings.HasPrefix(typ, "float") || typ == "Kelvin" }

func (w *writer) numberType() string {
	if w.chance(10) {
		return w.oneOf(numbers...)
	}
	return w.oneOf(w.palette...)
}

func (w *writer) scalarType() string {
	if w.chance(16) {
		return "bool"
	}
	return w.numberType()
}

func (w *writer) elementType() string {
	if w.chance(6) {
		return w.oneOf(composites...)
	}
	return w.scalarType()
}

// convert returns x, a scalar of one type, as another.
func convert(to, from, x string) string {
	switch {
	case to == from:
		return x
	case to == "bool":
		return "(" + x + " > 1)"
	case from == "bool":
		return to + "(count(" + x + "))"
	}
	return to + "(" + x + ")"
}
