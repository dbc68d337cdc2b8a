package ir

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// This file has the words of the text form, which [Program.String] describes.

// version changes whenever a text could come to mean something else.
const version = "1"

var (
	faultNames = []string{NoFault: "none", BadIndex: "index", DivideByZero: "divide", NegativeShift: "shift"}
	hintNames  = []string{"rare", "stream", "prefix"} // by bit
)

// numberKey returns what the text calls Attr.N.
func numberKey(op Op) string {
	switch op {
	case Lane:
		return "lane"
	case Trap, TrapIndex:
		return "site"
	case Output:
		return "word"
	}
	return ""
}

// kind is a type with its lanes.
type kind struct {
	typ   Type
	lanes int
}

func (in *Instr) kind() kind { return kind{in.Type, in.Lanes} }

func (k kind) String() string {
	if k.lanes == 1 {
		return k.typ.String()
	}
	return k.typ.String() + "x" + strconv.Itoa(k.lanes)
}

func parseKind(word string) (k kind, ok bool) {
	switch word { // nearly all that a nest has
	case "float64":
		return kind{Float64, 1}, true
	case "int64":
		return kind{Int64, 1}, true
	}
	name, count, vector := strings.Cut(word, "x")
	t := slices.Index(typeNames[:], name)
	if t <= int(Void) {
		return kind{}, false
	}
	if !vector {
		return kind{Type(t), 1}, true
	}
	lanes, ok := parseDigits(count)
	return kind{Type(t), lanes}, ok
}

// parseDigits reads a small number without a sign or leading zeros.
func parseDigits(word string) (n int, ok bool) {
	if word == "" || len(word) > 9 || len(word) > 1 && word[0] == '0' {
		return 0, false
	}
	for _, c := range []byte(word) {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = 10*n + int(c-'0')
	}
	return n, true
}

// serial returns the number of a label such as v7.
func serial(label string) (n int, ok bool) {
	if label == "" || label[0] != 'v' {
		return 0, false
	}
	return parseDigits(label[1:])
}

// impliedKind returns the kind of a constant that has no type in front of it, given the type
// on its line and the arguments before it.
func impliedKind(literal string, op Op, stated kind, before []*Instr) kind {
	first := len(before) == 0
	switch {
	case op == Set || op == Fold:
		if !first {
			return before[0].kind()
		}
	case op == Splat || op == Pack:
		return kind{stated.typ, 1}
	case op == Convert || op == Bitcast || op == Lookup || first && (op == Select || op == Pick):
		return kind{defaultType(literal), stated.lanes}
	case op.Pure() || op == Var:
		return stated
	}
	return kind{defaultType(literal), 1}
}

// defaultType returns the type that Go would give to a literal.
func defaultType(literal string) Type {
	switch {
	case literal == "true" || literal == "false":
		return Bool
	case strings.ContainsAny(literal, ".eIN"):
		return Float64
	}
	return Int64
}

func isLiteral(word string) bool {
	if word == "" {
		return false
	}
	c := word[0]
	return '0' <= c && c <= '9' || c == '-' || c == '+' || word == "true" || word == "false" || strings.HasPrefix(word, "NaN(")
}

func formatLiteral(t Type, bits uint64) string {
	switch {
	case t == Bool:
		return strconv.FormatBool(bits != 0)
	case t.IsSigned():
		return strconv.FormatInt(int64(bits), 10)
	case !t.IsFloat():
		return strconv.FormatUint(bits, 10)
	case math.IsNaN(t.Float(bits)):
		return "NaN(0x" + strconv.FormatUint(bits, 16) + ")"
	}
	literal := strconv.FormatFloat(t.Float(bits), 'g', -1, 8*t.Size())
	if defaultType(literal) != Float64 {
		literal += ".0"
	}
	return literal
}

func parseLiteral(t Type, literal string) (bits uint64, ok bool) {
	width := 8 * t.Size()
	switch {
	case t == Bool:
		return truth(literal == "true"), literal == "true" || literal == "false"
	case t.IsSigned():
		n, err := strconv.ParseInt(literal, 0, width)
		return uint64(n), err == nil
	case t.IsInt():
		n, err := strconv.ParseUint(literal, 0, width)
		return n, err == nil
	case !t.IsFloat():
		return 0, false
	case strings.HasPrefix(literal, "NaN(") && strings.HasSuffix(literal, ")"):
		n, err := strconv.ParseUint(literal[len("NaN("):len(literal)-1], 0, width)
		return n, err == nil && math.IsNaN(t.Float(n))
	}
	x, err := strconv.ParseFloat(literal, width)
	return t.FloatBits(x), err == nil && !math.IsNaN(x)
}

// quoteName returns a user's name as one word that cannot be taken for anything else,
// and that a Go raw string can hold.
func quoteName(name string) string {
	if isPlain(name) {
		return name
	}
	return strings.ReplaceAll(strconv.Quote(name), "`", `\x60`)
}

func isPlain(name string) bool {
	for i, c := range name {
		starts := c == '_' || unicode.IsLetter(c)
		continues := c == '.' || c == '(' || c == ')' || unicode.IsDigit(c)
		if !starts && (i == 0 || !continues) {
			return false
		}
	}
	_, isSerial := serial(name)
	_, isKind := parseKind(name)
	return name != "" && !isSerial && !isKind && !isLiteral(name)
}

// quotedPrefix returns the Go string in double quotes with which a line starts, or "".
func quotedPrefix(line string) string {
	if !strings.HasPrefix(line, `"`) {
		return ""
	}
	end := 2 + strings.IndexByte(line[1:], '"')
	if end > 1 && !strings.Contains(line[:end], `\`) {
		return line[:end]
	}
	quoted, _ := strconv.QuotedPrefix(line)
	return quoted
}

// nameOf returns the user's name that a label stands for.
func nameOf(label string) string {
	if quoted := quotedPrefix(label); quoted != "" {
		name, _ := strconv.Unquote(quoted)
		return name
	}
	if _, isSerial := serial(label); isSerial {
		return ""
	}
	name, _, _ := strings.Cut(label, "#")
	return name
}
