package ir

import (
	"fmt"
	"slices"
	"strings"
)

// Parse reads the text form that [Program.String] describes. The program goes through a [Builder],
// which may simplify it, but keeps its loops in order. It passes [Program.Verify].
func Parse(text string) (*Program, error) {
	params := strings.Count(text, "\nparam ")
	p := parser{
		scanner:  scanner{rest: text},
		serials:  make([]*Instr, strings.Count(text, "\n")+1),
		named:    make(map[string]*Instr, params),
		operands: make(map[string]int),
	}
	p.b.Params = slices.Grow(p.b.Params, params)
	p.nextLine()
	p.expect("version")
	if found := p.take(); p.err == nil && found != version {
		return nil, fmt.Errorf("a loop's program has version %s, but this library reads version %s: run go generate again", found, version)
	}
	p.nextLine()
	for p.declaration() {
		p.nextLine()
	}
	p.body()
	if p.accept("return") {
		p.results()
		p.nextLine()
	}
	if p.word != "" {
		p.failWanting("the end of the program", p.word)
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.b.Finish(), nil
}

type parser struct {
	scanner
	b        Builder
	rules    rules
	serials  []*Instr // the values called v1, v2, ...
	named    map[string]*Instr
	operands map[string]int
	args     []*Instr // of the present line
	attr     Attr     // likewise
	depth    int      // of the blocks that are open
}

// maxDepth keeps a bad text from exhausting the stack.
const maxDepth = 1000

// declaration reads one, and reports whether there was one.
func (p *parser) declaration() bool {
	switch {
	case p.followedBy('='):
		return false
	case p.accept("param"):
		label := p.label()
		k := p.kind()
		if k.lanes != 1 {
			p.fail("a parameter has one lane")
		}
		p.define(label, p.b.NewParam(nameOf(label), k.typ))
	case p.word == "view" || p.word == "slice" || p.word == "array":
		p.operand()
	default:
		return false
	}
	return true
}

func (p *parser) operand() {
	keyword := p.take()
	label := p.label()
	operand := Operand{Name: nameOf(label), Rank: 1, Table: keyword != "view"}
	switch keyword {
	case "view":
		p.expect("rank")
		operand.Rank = p.integer()
	case "array":
		p.expect("len")
		operand.Len = p.integer()
	}
	p.check(operand.verify())
	if _, taken := p.operands[label]; taken {
		p.fail("%s is declared twice", label)
	}
	p.operands[label] = len(p.b.Operands)
	p.b.Operands = append(p.b.Operands, operand)
}

func (p *parser) check(err error) {
	if err != nil {
		p.fail("%w", err)
	}
}

// body reads instructions up to the first line that is none.
func (p *parser) body() {
	for p.word != "" {
		label := ""
		switch {
		case p.followedBy('='):
			label = p.label()
			p.take()
		case p.word == "}" || p.word == "return":
			return
		}
		p.instruction(label)
		p.nextLine()
	}
}

func (p *parser) instruction(label string) {
	p.attr = Attr{}
	in := Instr{Op: p.op(), Lanes: 1, Attr: &p.attr}
	if in.Op == Fold || in.Op == Fastest {
		in.With = p.op()
	}
	if p.err == nil && in.Op.defines() && label == "" {
		p.fail("the result of %s needs a name", in.Op)
	}
	if !in.Op.defines() && label != "" {
		p.fail("%s has no result", in.Op)
	}
	var stated kind
	if in.Op.defines() {
		stated = p.kind()
		in.Type, in.Lanes = stated.typ, stated.lanes
	}
	p.args = p.args[:0]
	switch {
	case in.Op == For:
		label = p.loopHeader(&in)
	case in.Op.Accesses():
		p.access(&in)
	case ops[in.Op].args != 0:
		p.arguments(in.Op, stated)
	}
	if p.word == "" && Add <= in.Op && in.Op < Lookup { // as on most lines
		in.Attr = &noAttr
	}
	p.attributes(&in)
	if p.err != nil {
		return
	}
	switch {
	case in.Op.Compares():
		in.Type = Bool
		if p.args[0].kind() != stated {
			p.fail("%s of %s is given %s", in.Op, stated, p.args[0].kind())
		}
	case in.Op == Var || in.Op == For:
		in.Name = nameOf(label)
	case in.Type == Void:
		for _, arg := range p.args {
			in.Lanes = max(in.Lanes, arg.Lanes)
		}
	}
	p.emit(label, &in)
}

// emit checks an instruction first, since a Builder trusts what it is given.
func (p *parser) emit(label string, in *Instr) {
	in.Args = p.args
	p.check(p.rules.admit(&p.b.Program, in))
	switch {
	case p.err != nil:
	case in.Op == If:
		p.b.If(in.Args[0], in.Hint, p.block)
	case in.Op == For:
		p.b.For(in.Name, in.Args[0], in.Args[1], in.Step, func(index *Instr) {
			p.define(label, index)
			p.block()
		})
		p.rules.endLoop()
	case in.Op.defines():
		p.define(label, p.b.add(in, nil, p.args))
	default:
		p.b.add(in, nil, p.args)
	}
}

func (p *parser) block() {
	p.depth++
	if p.depth > maxDepth {
		p.fail("blocks are nested more than %d deep", maxDepth)
	}
	p.expect("{")
	p.nextLine()
	p.body()
	if !p.accept("}") {
		p.fail("a block lacks its closing brace")
	}
	p.depth--
}

func (p *parser) results() {
	p.args = nil
	p.arguments(Get, kind{})
	if p.err == nil {
		p.b.Results = p.args
		p.check(p.rules.admitResults(p.b.current().body, p.args))
	}
}
