package interp

import (
	"fmt"
	"unsafe"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/mem"
)

// Panic is the error of a nest that panics.
type Panic struct {
	Fault         ir.Fault // NoFault for a bad index of an operand
	Operand, Axis int      // of such an index
	Index, Limit  int64    // of such an index, or of a BadIndex
}

func (p *Panic) Error() string { return fmt.Sprintf("the nest panics: %+v", *p) }

// Nest runs a nest in the order of its source, and returns its results. Those and params are in the form
// of [ir.Attr.Bits]. An operand that is nil, or has another rank, has no elements.
// The error is a [*Panic], unless the program or the call is malformed.
func Nest(p *ir.Program, operands []*mem.Desc, params []uint64) (results []uint64, err error) {
	if err := p.Verify(); err != nil {
		return nil, err
	}
	if len(operands) != len(p.Operands) || len(params) != len(p.Params) {
		return nil, fmt.Errorf("the nest takes %d operands and %d parameters, and is given %d and %d",
			len(p.Operands), len(p.Params), len(operands), len(params))
	}
	n := nest{operands: make([]mem.Desc, len(operands))}
	for i, d := range operands {
		if d != nil && d.Rank == p.Operands[i].Rank {
			n.operands[i] = *d
		}
	}
	n.machine = newMachine(p, params, n.special)
	if err := n.run(p.Body); err != nil {
		return nil, err
	}
	for _, result := range p.Results {
		results = append(results, n.lanes(result)[0])
	}
	return results, nil
}

type nest struct {
	*machine
	operands []mem.Desc
}

func (n *nest) special(in *ir.Instr) error {
	switch in.Op {
	case ir.Fold:
		variable, t := n.lanes(in.Args[0]), in.Args[0].Type
		variable[0] = ir.Eval(in.With, t, t, variable[0], n.lanes(in.Args[1])[0], 0)
	case ir.Check:
		index, limit := n.int(in.Args[0]), n.int(in.Args[1])
		if index < 0 || index >= limit {
			return &Panic{Fault: ir.BadIndex, Index: index, Limit: limit}
		}
	case ir.Require:
		if n.int(in.Args[0]) == 0 {
			return &Panic{Fault: in.Fault}
		}
	case ir.Load, ir.Store, ir.AddTo:
		return n.access(in)
	default:
		return fmt.Errorf("a nest cannot have %s", in.Op)
	}
	return nil
}

func (n *nest) access(in *ir.Instr) error {
	d := &n.operands[in.N]
	offset := in.Offset
	for axis, arg := range in.Indices() {
		index, limit := n.int(arg), int64(d.Extent[axis])
		if index < 0 || index >= limit {
			return &Panic{Operand: in.N, Axis: axis, Index: index, Limit: limit}
		}
		offset += int(index) * d.Pitch[axis]
	}
	if d.Origin == nil { // of rank 0, and without its element
		return &Panic{Operand: in.N}
	}
	value := in
	if in.Op != ir.Load {
		value = in.Args[0]
	}
	if d.Elem != nil && in.Offset+value.Type.Size() > d.Elem.Size {
		return fmt.Errorf("%s at offset %d does not fit in the %d-byte elements of operand %d", value.Type, in.Offset, d.Elem.Size, in.N)
	}
	memory := bytesAt(d, offset, value.Type.Size())
	switch in.Op {
	case ir.Load:
		n.lanes(in)[0] = load(in.Type, memory)
	case ir.Store:
		store(value.Type, memory, n.lanes(value)[0])
	default:
		addTo(value.Type, memory, n.lanes(value)[0])
	}
	return nil
}

// bytesAt returns memory at an offset from d's origin. Callers stay between d's lowest
// and highest element, which by its invariant 1 lie in one allocation.
func bytesAt(d *mem.Desc, offset, size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(d.Origin, offset)), size)
}
