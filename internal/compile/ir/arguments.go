package ir

import (
	"slices"
	"strings"
)

// This file reads what follows the operation and the type on a line of the text form.

func (p *parser) loopHeader(in *Instr) (label string) {
	in.Type, in.Step = Int64, 1
	label = p.label()
	p.expect("from")
	p.argument(For, kind{})
	p.expect("below")
	p.argument(For, kind{})
	return label
}

func (p *parser) access(in *Instr) {
	label := p.label()
	n, declared := p.operands[label]
	if !declared {
		p.fail("there is no operand %s", label)
	}
	in.N = n
	p.expect("[")
	if p.word != "]" {
		p.arguments(in.Op, kind{})
	}
	p.expect("]")
	if strings.HasPrefix(p.word, "+") {
		in.Offset = p.integer()
	}
	if in.Op != Load {
		p.expect(",")
		p.argument(in.Op, kind{})
	}
	if in.Op != Load && p.err == nil { // the value comes first
		last := len(p.args) - 1
		p.args = slices.Insert(p.args[:last], 0, p.args[last])
	}
}

func (p *parser) attributes(in *Instr) {
	for p.word != "" && p.word != "{" {
		key := p.take()
		if bit := slices.Index(hintNames, key); bit >= 0 {
			in.Hint |= 1 << bit
			continue
		}
		if !p.accept("=") {
			p.failWanting("a hint or an attribute", key)
		}
		switch key {
		case numberKey(in.Op):
			in.N = p.integer()
		case "offset":
			in.Offset = p.integer()
		case "scale":
			in.Scale = p.integer()
		case "step":
			in.Step = p.integer()
		case "fault":
			in.Fault = p.fault()
		case "table":
			in.Table = p.table(in.Type)
		default:
			p.fail("%s has no attribute %s", in.Op, key)
		}
	}
}

func (p *parser) fault() Fault {
	word := p.take()
	fault := slices.Index(faultNames, word)
	if fault < 0 {
		p.failWanting("a fault", word)
	}
	return Fault(fault)
}

func (p *parser) table(t Type) *[]uint64 {
	var entries []uint64
	p.expect("[")
	for more := p.word != "]"; more; more = p.accept(",") {
		entries = append(entries, p.literal(t))
	}
	p.expect("]")
	return &entries
}

func (p *parser) arguments(op Op, stated kind) {
	p.argument(op, stated)
	for p.accept(",") {
		p.argument(op, stated)
	}
}

// argument adds a value or a constant to p.args.
func (p *parser) argument(op Op, stated kind) {
	if isLiteral(p.word) {
		p.constant(impliedKind(p.word, op, stated, p.args))
		return
	}
	if value := p.lookUp(p.word); value != nil {
		p.args = append(p.args, value)
		p.take()
		return
	}
	if _, typed := parseKind(p.word); !typed {
		p.failWanting("a constant, or a value that is visible here", p.word)
	}
	p.constant(p.kind())
}

func (p *parser) constant(k kind) {
	bits := p.literal(k.typ)
	if p.err == nil {
		p.args = append(p.args, p.b.Const(k.typ, k.lanes, bits))
	}
}

// lookUp returns the value with a label, or nil if none is visible.
func (p *parser) lookUp(label string) (value *Instr) {
	if n, ok := serial(label); ok && n < len(p.serials) {
		value = p.serials[n]
	} else {
		value = p.named[label]
	}
	if value == nil {
		return nil
	}
	for at := value.block; at.closed; at = at.parent {
		if at.loop {
			return nil
		}
	}
	return value
}

func (p *parser) define(label string, value *Instr) {
	if p.lookUp(label) != nil {
		p.fail("%s is defined twice", label)
	}
	if n, ok := serial(label); ok && n < len(p.serials) {
		p.serials[n] = value
	} else {
		p.named[label] = value
	}
}
