// Package loop stands in for the real one. It interprets nests, in the order of their source.
package loop

import (
	"reflect"
	"unsafe"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/compile/interp"
	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/mem"
)

// The ways of running a nest.
const (
	Plain = iota
	Threaded
	Compiled
)

// Wanted is how calls should run, and Last is how the latest did.
var Wanted, Last int

type Call struct {
	program         *ir.Program
	operands        []*mem.Desc
	watched         []*mem.Desc
	params, results []uint64
	failed          bool
}

func Bind(text string, bind func(*Call)) (c *Call) {
	program, err := ir.Parse(text)
	if err != nil {
		panic(err)
	}
	c = &Call{program: program}
	defer func() { c.failed = recover() != nil }()
	bind(c)
	return c
}

func rowOf[T any](table []T) *mem.Desc { return mem.DescOf(strided.Of(table)) }

func bytesOf[T any](p *T) *mem.Desc {
	return rowOf(unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)))
}

func View[T any](c *Call, v *strided.View[T])      { c.operands = append(c.operands, mem.DescOf(v)) }
func Table[T any](c *Call, table []T)              { c.operands = append(c.operands, rowOf(table)) }
func WatchView[T any](c *Call, v *strided.View[T]) { c.watched = append(c.watched, mem.DescOf(v)) }
func WatchTable[T any](c *Call, table []T)         { c.watched = append(c.watched, rowOf(table)) }

func Watch[T any](c *Call, p *T) {
	if p != nil {
		c.watched = append(c.watched, bytesOf(p))
	}
}

func Array[A any](c *Call, array *A) {
	d := bytesOf(array)
	length := c.program.Operands[len(c.operands)].Len
	elem := *d.Elem
	elem.Size = d.Len / length
	row := mem.Row(&elem, d.Origin, length)
	c.operands = append(c.operands, &row)
}

func SmallArray[A any](c *Call, array *A) {
	copied := *array
	Array(c, &copied)
	Watch(c, array)
}

func Scalar[T any](c *Call, x T) {
	var bits uint64
	switch v, typ := reflect.ValueOf(x), c.program.Params[len(c.params)].Type; {
	case typ.IsSigned():
		bits = uint64(v.Int())
	case typ.IsInt():
		bits = v.Uint()
	case typ.IsFloat():
		bits = typ.FloatBits(v.Float())
	case v.Bool():
		bits = 1
	}
	c.params = append(c.params, bits)
}

func Result[T any](c *Call, n int, into *T) {
	switch v, typ := reflect.ValueOf(into).Elem(), c.program.Results[n].Type; {
	case typ.IsSigned():
		v.SetInt(int64(c.results[n]))
	case typ.IsInt():
		v.SetUint(c.results[n])
	case typ.IsFloat():
		v.SetFloat(typ.Float(c.results[n]))
	default:
		v.SetBool(c.results[n] != 0)
	}
}

func (c *Call) Run() int {
	Last = Wanted
	if c.failed || c.writesWatched() {
		Last = Plain
	}
	if Last == Compiled {
		var err error
		c.results, err = interp.Nest(c.program, c.operands, c.params)
		if err != nil {
			panic(err)
		}
	}
	return Last
}

// writesWatched takes all operands and watches to be without gaps.
func (c *Call) writesWatched() bool {
	for in := range ir.All(c.program.Body) {
		if in.Op != ir.Store && in.Op != ir.AddTo {
			continue
		}
		for _, b := range c.watched {
			a := c.operands[in.N]
			if a != nil && b != nil && uintptr(a.Origin) < uintptr(b.Origin)+uintptr(b.Span()) && uintptr(b.Origin) < uintptr(a.Origin)+uintptr(a.Span()) {
				return true
			}
		}
	}
	return false
}

// Spread calls body for each two turns of the outermost loop.
func (c *Call) Spread(body func(lo, hi int)) {
	bounds := c.program.Loops()[0].Args
	for lo, hi := int(c.evaluate(bounds[0])), int(c.evaluate(bounds[1])); lo < hi; lo += 2 {
		body(lo, min(lo+2, hi))
	}
}

func (c *Call) evaluate(in *ir.Instr) uint64 {
	switch in.Op {
	case ir.Const:
		return in.Bits
	case ir.Param:
		return c.params[in.N]
	}
	var args [3]uint64
	for i, arg := range in.Args {
		args[i] = c.evaluate(arg)
	}
	return ir.Eval(in.Op, in.Type, in.Args[len(in.Args)-1].Type, args[0], args[1], args[2])
}
