package ir

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// String returns the text form of a program, which [Parse] reads, and which fits in a Go raw string:
//
//	version 1
//	view next rank 1
//	view u rank 1
//	param u.Extent(0) int64
//	param change float64
//
//	change#2 = var float64 change
//	for i from 1 below u.Extent(0) {
//		v1 = add int64 i, -1
//		v2 = load float64 u[v1]
//		v3 = lt float64 v2, 0.5
//		if v3 {
//			store next[i], v2
//		}
//		fold max change#2, v2
//	}
//	return change#2
//
// The other operands are declared as "slice w" and "array w len 9". An Offset follows an access, as in u[i]+8.
//
// A value is called by its user's name, if it has one: in quotes if that is not simple, and with #2 or #3
// after it if it is taken. A comparison states the type of its arguments, and the rest that of
// their result. Lanes follow a type, as in float64x4. A constant has its type in front, as in "uint8 255",
// unless that is the type of the arithmetic, or the one that Go would give it.
//
// Hints and the other attributes end a line, as in "read float64x4 u, i, v2 offset=16 scale=8 step=8 prefix".
func (p *Program) String() string {
	w := printer{labels: make(map[*Instr]string)}
	w.declarations(p)
	w.body(p.Body, "")
	if len(p.Results) > 0 {
		w.printf("return %s\n", w.arguments(&Instr{Args: p.Results}, kind{}))
	}
	return w.text.String()
}

type printer struct {
	text     strings.Builder
	operands []string
	params   []string
	labels   map[*Instr]string
	names    namespace
	serials  int
}

// namespace counts the uses of each name.
type namespace map[string]int

func (n namespace) label(name string) string {
	n[name]++
	if n[name] == 1 {
		return quoteName(name)
	}
	return quoteName(name) + "#" + strconv.Itoa(n[name])
}

func (w *printer) printf(format string, args ...any) { fmt.Fprintf(&w.text, format, args...) }

func (w *printer) declarations(p *Program) {
	w.printf("version %s\n", version)
	operandNames := namespace{}
	for _, operand := range p.Operands {
		label := operandNames.label(operand.Name)
		w.operands = append(w.operands, label)
		switch {
		case !operand.Table:
			w.printf("view %s rank %d\n", label, operand.Rank)
		case operand.Len == 0:
			w.printf("slice %s\n", label)
		default:
			w.printf("array %s len %d\n", label, operand.Len)
		}
	}
	w.names = namespace{}
	for _, param := range p.Params {
		label := w.names.label(param.Name)
		w.params = append(w.params, label)
		w.printf("param %s %s\n", label, param.Type)
	}
	w.printf("\n")
}

func (w *printer) body(body []*Instr, indent string) {
	for _, in := range body {
		switch in.Op {
		case Const:
		case Param:
			w.labels[in] = w.params[in.N]
		case If, For:
			w.printf("%s%s%s {\n", indent, w.instruction(in), attributes(in))
			w.body(in.Body, indent+"\t")
			w.printf("%s}\n", indent)
		default:
			w.printf("%s%s%s\n", indent, w.instruction(in), attributes(in))
		}
	}
}

// define gives a value its label.
func (w *printer) define(in *Instr) string {
	if in.Name != "" && (in.Op == For || in.Op == Var) {
		w.labels[in] = w.names.label(in.Name)
	} else {
		w.serials++
		w.labels[in] = "v" + strconv.Itoa(w.serials)
	}
	return w.labels[in]
}

func (w *printer) instruction(in *Instr) string {
	if in.Op == For {
		return fmt.Sprintf("for %s from %s below %s", w.define(in), w.argument(in, kind{}, 0), w.argument(in, kind{}, 1))
	}
	words := []string{in.Op.String()}
	if in.With != Invalid {
		words = append(words, in.With.String())
	}
	stated := in.kind()
	if in.Op.Compares() {
		stated = in.Args[0].kind()
	}
	if in.Type != Void {
		words = append([]string{w.define(in), "="}, words...)
		words = append(words, stated.String())
	}
	switch {
	case in.Op.Accesses():
		words = append(words, w.access(in))
	case len(in.Args) > 0:
		words = append(words, w.arguments(in, stated))
	}
	return strings.Join(words, " ")
}

func (w *printer) access(in *Instr) string {
	text := w.operands[in.N] + "[" + w.arguments(&Instr{Op: in.Op, Args: in.Indices()}, kind{}) + "]"
	if in.Offset != 0 {
		text += fmt.Sprintf("%+d", in.Offset)
	}
	if in.Op != Load {
		text += ", " + w.argument(in, kind{}, 0)
	}
	return text
}

func (w *printer) arguments(in *Instr, stated kind) string {
	words := make([]string, len(in.Args))
	for i := range words {
		words[i] = w.argument(in, stated, i)
	}
	return strings.Join(words, ", ")
}

func (w *printer) argument(in *Instr, stated kind, i int) string {
	arg := in.Args[i]
	if !arg.IsConst() {
		return cmp.Or(w.labels[arg], "<undefined>")
	}
	literal := formatLiteral(arg.Type, arg.Bits)
	if impliedKind(literal, in.Op, stated, in.Args[:i]) == arg.kind() {
		return literal
	}
	return arg.kind().String() + " " + literal
}

func attributes(in *Instr) (text string) {
	if key := numberKey(in.Op); key != "" {
		text += fmt.Sprintf(" %s=%d", key, in.N)
	}
	if in.Offset != 0 && !in.Op.Accesses() {
		text += fmt.Sprintf(" offset=%d", in.Offset)
	}
	if in.Scale != 0 {
		text += fmt.Sprintf(" scale=%d", in.Scale)
	}
	if in.Step != defaultStep(in.Op) {
		text += fmt.Sprintf(" step=%d", in.Step)
	}
	if in.Fault != NoFault {
		text += " fault=" + faultNames[in.Fault]
	}
	if in.Table != nil {
		entries := make([]string, len(*in.Table))
		for i, bits := range *in.Table {
			entries[i] = formatLiteral(in.Type, bits)
		}
		text += " table=[" + strings.Join(entries, ", ") + "]"
	}
	for bit, name := range hintNames {
		if in.Hint&(1<<bit) != 0 {
			text += " " + name
		}
	}
	return text
}

func defaultStep(op Op) int {
	if op == For {
		return 1
	}
	return 0
}
