// Package interp runs nests and kernels slowly and plainly, as the oracle for tests of the loop compiler.
//
// Where the language leaves a value unspecified, the value here is garbage that changes
// from one time to the next, though in the same way on every run.
package interp

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// machine does what the dialects have in common.
type machine struct {
	params []uint64
	values [][]uint64 // by ID, then by lane
	// special runs an instruction that only one dialect has. An error ends the program.
	special func(in *ir.Instr) error
	broken  bool // the innermost For has met a Break
	steps   int  // instructions run, but for constants and parameters
	random  *rand.Rand
}

func newMachine(p *ir.Program, params []uint64, special func(*ir.Instr) error) *machine {
	m := &machine{params: params, values: make([][]uint64, p.Values), special: special, random: rand.New(rand.NewPCG(1, 2))}
	for in := range ir.All(p.Body) {
		m.values[in.ID] = make([]uint64, in.Lanes)
	}
	return m
}

func (m *machine) lanes(in *ir.Instr) []uint64 { return m.values[in.ID] }

func (m *machine) int(in *ir.Instr) int64 { return int64(m.values[in.ID][0]) }

func (m *machine) run(body []*ir.Instr) error {
	for _, in := range body {
		if err := m.step(in); err != nil {
			return err
		}
	}
	return nil
}

func (m *machine) step(in *ir.Instr) error {
	if in.Op != ir.Const && in.Op != ir.Param {
		m.steps++
	}
	switch {
	case in.Op == ir.Var || in.Op == ir.Get:
		copy(m.lanes(in), m.lanes(in.Args[0]))
	case in.Op == ir.Set:
		copy(m.lanes(in.Args[0]), m.lanes(in.Args[1]))
	case in.Op == ir.If:
		return m.branch(in)
	case in.Op == ir.For:
		return m.loop(in)
	case in.Op == ir.Break:
		m.broken = true
	case in.Op.Pure():
		for lane := range in.Lanes {
			m.lanes(in)[lane] = m.compute(in, lane)
		}
	default:
		return m.special(in)
	}
	return nil
}

func (m *machine) branch(in *ir.Instr) error {
	if m.int(in.Args[0]) != 0 {
		return m.run(in.Body)
	}
	for skipped := range ir.All(in.Body) {
		for lane := range skipped.Lanes {
			m.lanes(skipped)[lane] = m.garbage(skipped.Type)
		}
	}
	return nil
}

func (m *machine) loop(in *ir.Instr) error {
	outer := m.broken
	m.broken = false
	hi, step := m.int(in.Args[1]), int64(in.Step)
	for index := m.int(in.Args[0]); index < hi && !m.broken; index += step {
		m.lanes(in)[0] = uint64(index)
		m.steps++
		if err := m.run(in.Body); err != nil {
			return err
		}
		if index > math.MaxInt64-step {
			break
		}
	}
	m.broken = outer
	return nil
}

// compute returns one lane of a pure instruction.
func (m *machine) compute(in *ir.Instr, lane int) uint64 {
	arg := func(i int) uint64 { return m.lanes(in.Args[i])[lane] }
	switch in.Op {
	case ir.Const:
		return in.Bits
	case ir.Param:
		return m.params[in.N]
	case ir.Lookup:
		return m.entry(in.Type, *in.Table, arg(0))
	case ir.Permute:
		return m.entry(in.Type, m.lanes(in.Args[0]), arg(1))
	case ir.Pick:
		if arg(0) >= uint64(len(in.Args)-1) {
			return m.garbage(in.Type)
		}
		return arg(1 + int(arg(0)))
	case ir.Splat:
		return m.lanes(in.Args[0])[0]
	case ir.Pack:
		return m.lanes(in.Args[lane])[0]
	case ir.Iota:
		return uint64(lane)
	case ir.Lane:
		return m.lanes(in.Args[0])[in.N+lane]
	case ir.Any:
		return slices.Max(m.lanes(in.Args[0]))
	case ir.Fastest:
		x, y := in.Type.Float(arg(0)), in.Type.Float(arg(1))
		if in.With == ir.Min && x < y || in.With == ir.Max && x > y {
			return arg(0)
		}
		return arg(1)
	case ir.Div, ir.Rem:
		if in.Type.IsInt() && arg(1) == 0 {
			return m.garbage(in.Type)
		}
	}
	var args [3]uint64
	for i := range in.Args {
		args[i] = arg(i)
	}
	return ir.Eval(in.Op, in.Type, in.Args[len(in.Args)-1].Type, args[0], args[1], args[2])
}

func (m *machine) entry(t ir.Type, table []uint64, index uint64) uint64 {
	if index >= uint64(len(table)) {
		return m.garbage(t)
	}
	return table[index]
}

// garbage returns a value that is likely to do harm if it is used.
func (m *machine) garbage(t ir.Type) uint64 {
	switch {
	case t.IsFloat():
		harmful := [...]float64{math.NaN(), math.Inf(1), math.Inf(-1), 3e38, -3e38, 1e30 * m.random.NormFloat64()}
		return t.FloatBits(harmful[m.random.IntN(len(harmful))])
	case t.IsInt():
		return t.Wrap(m.random.Uint64())
	}
	return m.random.Uint64N(2)
}

// load returns the value at the start of some memory.
func load(t ir.Type, memory []byte) uint64 {
	switch t.Size() {
	case 1:
		return t.Wrap(uint64(memory[0]))
	case 2:
		return t.Wrap(uint64(binary.NativeEndian.Uint16(memory)))
	case 4:
		return t.Wrap(uint64(binary.NativeEndian.Uint32(memory)))
	}
	return binary.NativeEndian.Uint64(memory)
}

func store(t ir.Type, memory []byte, x uint64) {
	switch t.Size() {
	case 1:
		memory[0] = byte(x)
	case 2:
		binary.NativeEndian.PutUint16(memory, uint16(x))
	case 4:
		binary.NativeEndian.PutUint32(memory, uint32(x))
	default:
		binary.NativeEndian.PutUint64(memory, x)
	}
}

func addTo(t ir.Type, memory []byte, x uint64) {
	store(t, memory, ir.Eval(ir.Add, t, t, load(t, memory), x, 0))
}
