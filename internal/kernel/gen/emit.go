package main

import (
	"bytes"
	"fmt"
	"go/types"
	"log"
	"reflect"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const memPackage = "github.com/strided/strided/internal/mem"

// Stencils and shuffles spend so long on each line that the processor's own
// prefetching falls behind.
const prefetchDistance = 10 << 10

// isa is an instruction set, named as its kernel.Level.
type isa struct {
	name  string
	width int // bytes in a vector
}

var (
	avx2   = isa{"AVX2", 32}
	avx512 = isa{"AVX512", 64}
	isas   = []isa{avx512, avx2}
)

// number is an element type, named as its mem.Kind.
type number struct {
	name   string
	size   int
	signed bool
	packed string // the suffix of float instructions
}

var (
	float32s = number{"Float32", 4, true, "PS"}
	float64s = number{"Float64", 8, true, "PD"}
	floats   = []number{float32s, float64s}
)

// integers are the types that have vector instructions at both levels, but for the
// minimum and maximum of the last two.
var integers = []number{
	{name: "Int8", size: 1, signed: true}, {name: "Uint8", size: 1},
	{name: "Int16", size: 2, signed: true}, {name: "Uint16", size: 2},
	{name: "Int32", size: 4, signed: true}, {name: "Uint32", size: 4},
	{name: "Int64", size: 8, signed: true}, {name: "Uint64", size: 8},
}

// instruction returns the one for an operation, such as Add, on a type.
func (t number) instruction(operation string) string {
	operation = strings.ToUpper(operation)
	switch {
	case t.packed != "":
		return "V" + operation + t.packed
	case operation == "MIN" || operation == "MAX":
		operation += map[bool]string{true: "S", false: "U"}[t.signed]
	}
	return "VP" + operation + unit(t.size)
}

// gen collects one assembly file and its Go side.
type gen struct {
	*build.Context
	isa
	abi           *types.Package
	imports       string
	stubs, tables bytes.Buffer
	labels        int
}

// function starts a function, whose doc gives the plain loop it stands for.
func (g *gen) function(name, signature, doc string) {
	parsed, err := gotypes.ParseSignatureInPackage(g.abi, "func"+signature)
	if err != nil {
		log.Fatal(err)
	}
	g.Function(name)
	g.Signature(parsed)
	g.labels = 0
	fmt.Fprintf(&g.stubs, "\n// %s %s\n//\n//go:noescape\nfunc %s%s\n", name, doc, name, signature)
}

// register adds a statement to the package's initialisation.
func (g *gen) register(format string, args ...any) { fmt.Fprintf(&g.tables, format+"\n", args...) }

// emit adds an instruction whose name is only known at run time.
func (g *gen) emit(name string, operands ...operand.Op) {
	args := make([]reflect.Value, len(operands))
	for i, op := range operands {
		args[i] = reflect.ValueOf(op)
	}
	method := reflect.ValueOf(g.Context).MethodByName(name)
	if !method.IsValid() {
		log.Fatalf("no instruction %s", name)
	}
	method.Call(args)
}

// value emits an instruction whose last operand is a new vector, and returns that.
func (g *gen) value(name string, operands ...operand.Op) reg.VecVirtual {
	return g.sizedValue(g.width, name, operands...)
}

func (g *gen) sizedValue(width int, name string, operands ...operand.Op) reg.VecVirtual {
	result := g.vector(width)
	g.emit(name, append(operands, result)...)
	return result
}

func (g *gen) vector(width int) reg.VecVirtual {
	switch width {
	case 64:
		return g.ZMM()
	case 32:
		return g.YMM()
	}
	return g.XMM()
}

func (g *gen) zero() reg.VecVirtual {
	v := g.vector(g.width)
	g.VXORPS(v, v, v)
	return v
}

// splat returns a vector whose every element of the given size has these bits.
func (g *gen) splat(size int, bits uint64) reg.VecVirtual {
	scalar := g.GP64()
	g.MOVQ(operand.U64(bits), scalar)
	return g.value("VPBROADCAST"+unit(size), g.sizedValue(16, "VMOVQ", scalar))
}

// unit names an integer size as instructions do.
func unit(size int) string { return map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}[size] }

// layout returns the offset of a field such as "Panel.Rows" in abi.go, or the
// size of a type such as "Panel".
func (g *gen) layout(path string) int {
	name, field, _ := strings.Cut(path, ".")
	structure := g.abi.Scope().Lookup(name).Type().Underlying().(*types.Struct)
	var fields []*types.Var
	for f := range structure.Fields() {
		if fields = append(fields, f); f.Name() == field {
			return int(gotypes.Sizes.Offsetsof(fields)[len(fields)-1])
		}
	}
	if field != "" {
		log.Fatalf("no field %s", path)
	}
	return int(gotypes.Sizes.Sizeof(structure))
}

func (g *gen) field(base reg.Register, path string) operand.Mem {
	return operand.Mem{Base: base, Disp: g.layout(path)}
}

// length addresses the length of a slice field.
func (g *gen) length(base reg.Register, path string) operand.Mem {
	return g.field(base, path).Offset(8)
}

func (g *gen) argument(name string) reg.Register {
	param, err := g.Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return g.word(param.Addr)
}

func (g *gen) word(from operand.Op) reg.GPVirtual {
	r := g.GP64()
	g.MOVQ(from, r)
	return r
}

func at(base, index reg.Register, scale int) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: uint8(scale)}
}

func imm(n int) operand.Op { return operand.I32(n) }

func (g *gen) label() operand.LabelRef {
	g.labels++
	return operand.LabelRef(fmt.Sprint("l", g.labels))
}

func (g *gen) here(l operand.LabelRef) { g.Label(string(l)) }

// unless emits body, which the given conditional jump skips.
func (g *gen) unless(jump string, body func()) {
	end := g.label()
	g.emit(jump, end)
	body()
	g.here(end)
}

// while emits: for ; i+step <= end; i += step { body }.
func (g *gen) while(i reg.Register, step int, end operand.Op, body func()) {
	last := g.word(end)
	g.SUBQ(imm(step), last)
	g.CMPQ(i, last)
	g.unless("JG", func() {
		top := g.label()
		g.here(top)
		body()
		g.ADDQ(imm(step), i)
		g.CMPQ(i, last)
		g.JLE(top)
	})
}

// count emits: for i := 0; i < end; i++ { body(i) }.
func (g *gen) count(end operand.Op, body func(i reg.Register)) {
	i := g.word(imm(0))
	g.while(i, 1, end, func() { body(i) })
}

// each emits a loop over a slice field from index first on, with a step.
// body gets the address of each value, of the given type.
func (g *gen) each(base reg.Register, path, elem string, first, step int, body func(reg.Register)) {
	next, end := g.word(g.field(base, path)), g.GP64()
	g.IMUL3Q(operand.U32(g.layout(elem)), g.length(base, path), end)
	g.ADDQ(next, end)
	if first > 0 {
		g.ADDQ(imm(first*g.layout(elem)), next)
	}
	g.while(next, step*g.layout(elem), end, func() { body(next) })
}

// lowBits returns a word with its n lowest bits set, for n ≤ 64.
func (g *gen) lowBits(n reg.Register) reg.GPVirtual {
	bits := g.word(imm(-1))
	g.BZHIQ(n, bits, bits)
	return bits
}

func (g *gen) mask(bits operand.Op) reg.Register {
	k := g.K()
	g.KMOVQ(bits, k)
	return k
}

func (g *gen) leave() {
	g.VZEROUPPER()
	g.RET()
}
