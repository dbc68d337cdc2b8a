package interp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// Outcome is how a kernel ran.
type Outcome struct {
	Trapped bool
	Site    int   // of the trap
	Value   int64 // that the trap reported
	// Steps counts the instructions that ran and the turns of loops, but no constants or parameters.
	Steps int
	// Unpolled is the most Steps that passed without a Poll.
	Unpolled int
}

// Kernel runs a kernel, whose parameters are the first words of frame. It is an error if the kernel is
// malformed, touches memory that the regions do not allow, reads a Bool that is neither 0 nor 1,
// changes a parameter, or has a hint that is false.
func Kernel(p *ir.Program, frame []uint64, regions []Region) (Outcome, error) {
	if err := p.Verify(); err != nil {
		return Outcome{}, err
	}
	if len(frame) < len(p.Params) {
		return Outcome{}, fmt.Errorf("a frame of %d words cannot hold %d parameters", len(frame), len(p.Params))
	}
	k := kernel{frame: frame, readable: newSpace(regions, false), writable: newSpace(regions, true)}
	k.machine = newMachine(p, frame[:len(p.Params)], k.special)
	err := k.run(p.Body)
	k.poll()
	k.outcome.Steps = k.steps
	if k.outcome.Trapped {
		err = nil
	}
	return k.outcome, err
}

type kernel struct {
	*machine
	frame              []uint64
	readable, writable space
	lastPoll           int // steps at that time
	outcome            Outcome
}

var errTrapped = errors.New("trapped")

func (k *kernel) special(in *ir.Instr) error {
	switch in.Op {
	case ir.Prefetch:
	case ir.Poll:
		k.poll()
	case ir.Trap:
		if lane := slices.Index(k.lanes(in.Args[0]), 1); lane >= 0 {
			return k.trap(in.N, k.lanes(in.Args[1])[lane])
		}
	case ir.TrapIndex:
		if index := k.lanes(in.Args[0])[0]; index >= k.lanes(in.Args[1])[0] {
			return k.trap(in.N, index)
		}
	case ir.Output:
		if in.N < len(k.params) || in.N >= len(k.frame) {
			return fmt.Errorf("output to word %d, in a frame of %d words with %d parameters", in.N, len(k.frame), len(k.params))
		}
		k.frame[in.N] = k.lanes(in.Args[0])[0]
	case ir.Read, ir.Gather, ir.Write, ir.Scatter, ir.ScatterAdd:
		if err := k.access(in); err != nil {
			return fmt.Errorf("instruction %d, a %s: %w", in.ID, in.Op, err)
		}
	default:
		return fmt.Errorf("a kernel cannot have %s", in.Op)
	}
	return nil
}

func (k *kernel) trap(site int, value uint64) error {
	k.outcome.Trapped, k.outcome.Site, k.outcome.Value = true, site, int64(value)
	return errTrapped
}

func (k *kernel) poll() {
	k.outcome.Unpolled = max(k.outcome.Unpolled, k.steps-k.lastPoll)
	k.lastPoll = k.steps
}

func (k *kernel) access(in *ir.Instr) error {
	value, where, allowed := in, in.Args, k.readable
	if in.Type == ir.Void {
		value, where, allowed = in.Args[0], in.Args[1:], k.writable
	}
	addresses := k.addresses(in, where[0], where[1])
	if err := k.checkPromises(in, value.Type, addresses); err != nil {
		return err
	}
	for lane, address := range addresses {
		if mask := in.Mask(); mask != nil && k.lanes(mask)[lane] == 0 {
			if value == in {
				k.lanes(in)[lane] = k.garbage(in.Type)
			}
			continue
		}
		memory := allowed.from(address)
		switch {
		case len(memory) < value.Type.Size():
			return fmt.Errorf("lane %d may not touch the %s at %#x", lane, value.Type, address)
		case in.Type == ir.Bool && memory[0] > 1:
			return fmt.Errorf("lane %d finds %d as a bool", lane, memory[0])
		case value == in:
			k.lanes(in)[lane] = load(in.Type, memory)
		case in.Op == ir.ScatterAdd:
			addTo(value.Type, memory, k.lanes(value)[lane])
		default:
			store(value.Type, memory, k.lanes(value)[lane])
		}
	}
	return nil
}

func (k *kernel) addresses(in, base, index *ir.Instr) []uint64 {
	addresses := make([]uint64, in.Lanes)
	for lane := range addresses {
		address := k.int(base) + int64(in.Offset)
		if in.Op == ir.Read || in.Op == ir.Write {
			address += k.int(index)*int64(in.Scale) + int64(lane)*int64(in.Step)
		} else {
			address += int64(k.lanes(index)[lane]) * int64(in.Scale)
		}
		addresses[lane] = uint64(address)
	}
	return addresses
}

// checkPromises checks what an access allows its machine code to assume.
func (k *kernel) checkPromises(in *ir.Instr, t ir.Type, addresses []uint64) error {
	mask := in.Mask()
	alignment := uint64(min(in.Lanes*t.Size(), 64))
	switch {
	case in.Hint&ir.Stream != 0 && addresses[0]%alignment != 0:
		return fmt.Errorf("it streams to %#x, which is no multiple of %d", addresses[0], alignment)
	case in.Hint&ir.Prefix != 0 && mask != nil && !isPrefix(k.lanes(mask)):
		return fmt.Errorf("its mask %v is no prefix", k.lanes(mask))
	case in.Op == ir.Read && mask == nil && !k.readable.covers(slices.Min(addresses), slices.Max(addresses)):
		return fmt.Errorf("it may not touch all from its first lane to its last, at %#x", addresses)
	}
	return nil
}

func isPrefix(mask []uint64) bool {
	end := slices.Index(mask, 0)
	return end < 0 || !slices.Contains(mask[end:], 1)
}
