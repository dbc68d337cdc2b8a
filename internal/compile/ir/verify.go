package ir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/strided/strided/internal/mem"
)

// Verify returns an error unless p keeps the rules of the language, as a nest or as a kernel.
func (p *Program) Verify() error {
	for _, operand := range p.Operands {
		if err := operand.verify(); err != nil {
			return err
		}
	}
	for _, param := range p.Params {
		if !valueTypes.has(param.Type) {
			return fmt.Errorf("parameter %s has no type", param.Name)
		}
	}
	v := verifier{program: p, visible: make([]*Instr, p.Values), taken: make([]bool, p.Values)}
	if err := v.body(p.Body); err != nil {
		return err
	}
	return v.admitResults(p.Body, p.Results)
}

func (o Operand) verify() error {
	switch {
	case o.Rank < 0 || o.Rank > mem.MaxRank || o.Table && o.Rank != 1:
		return fmt.Errorf("operand %s cannot have rank %d", o.Name, o.Rank)
	case o.Len < 0 || o.Len > 0 && !o.Table:
		return fmt.Errorf("operand %s cannot have length %d", o.Name, o.Len)
	}
	return nil
}

type verifier struct {
	rules
	program *Program
	visible []*Instr // by ID
	taken   []bool   // by ID
}

func (v *verifier) body(body []*Instr) error {
	for _, in := range body {
		if err := v.instruction(in); err != nil {
			return fmt.Errorf("instruction %d: %w", in.ID, err)
		}
		if err := v.body(in.Body); err != nil {
			return err
		}
		if in.Op == For {
			v.endLoop()
			v.visible[in.ID] = nil
			for inner := range All(in.Body) {
				v.visible[inner.ID] = nil
			}
		}
	}
	return nil
}

func (v *verifier) instruction(in *Instr) error {
	switch {
	case in.Op == Invalid || in.Op >= opCount || in.Type >= types:
		return errors.New("unknown operation or type")
	case in.Attr == nil:
		return fmt.Errorf("%s has a nil Attr", in.Op)
	case in.ID < 0 || in.ID >= len(v.taken) || v.taken[in.ID]:
		return fmt.Errorf("%s has an ID that is taken, or not below Values", in.Op)
	case len(in.Body) > 0 && in.Op != If && in.Op != For:
		return fmt.Errorf("%s cannot have a body", in.Op)
	}
	for i, arg := range in.Args {
		if arg == nil || arg.ID < 0 || arg.ID >= len(v.visible) || v.visible[arg.ID] != arg {
			return fmt.Errorf("argument %d of %s is not visible here", i, in.Op)
		}
	}
	v.taken[in.ID] = true
	v.visible[in.ID] = in
	return v.admit(v.program, in)
}

// rules checks the instructions of a program in order, for all but the visibility of their arguments.
type rules struct {
	loops    int           // that are open
	ended    bool          // loop 0 has
	nestOp   Op            // one that only a nest may have
	kernelOp Op            // one that only a kernel may have, as it was given
	stray    Op            // a loop or an access that is outside loop 0
	uses     map[*Instr]Op // for a variable, the With of all its uses; Invalid if they are not all such a Fold
}

func (r *rules) admit(p *Program, in *Instr) error {
	if err := p.checkTypes(in); err != nil {
		return fmt.Errorf("%s %w", in.Op, err)
	}
	switch {
	case MathMin <= in.Op && in.Op <= Pick || Fold <= in.Op && in.Op <= Require:
		r.nestOp = in.Op
	case Splat <= in.Op && in.Op <= Fastest || in.Op >= Read || in.Lanes > 1 || in.Op == For && in.Step != 1:
		r.kernelOp = in.Op
	}
	if r.loops == 0 && (in.Op.Accesses() || in.Op == For && r.ended) {
		r.stray = in.Op
	}
	switch in.Op {
	case For:
		r.loops++
	case Break:
		if r.loops == 0 {
			return errors.New("break is outside all loops")
		}
	case Get, Set, Fold:
		r.use(in.Args[0], in.With)
	}
	return r.checkDialect()
}

func (r *rules) endLoop() {
	r.loops--
	r.ended = r.ended || r.loops == 0
}

func (r *rules) use(variable *Instr, with Op) {
	if r.uses == nil {
		r.uses = make(map[*Instr]Op)
	}
	if earlier, used := r.uses[variable]; used && earlier != with {
		with = Invalid
	}
	r.uses[variable] = with
}

func (r *rules) checkDialect() error {
	switch {
	case r.nestOp == Invalid:
	case r.kernelOp != Invalid:
		return fmt.Errorf("%s makes this a nest, but %s makes it a kernel", r.nestOp, r.kernelOp)
	case r.stray != Invalid:
		return fmt.Errorf("a nest has a %s outside its first loop", r.stray)
	}
	return nil
}

func (r *rules) admitResults(top, results []*Instr) error {
	for i, result := range results {
		with, used := r.uses[result]
		switch {
		case !slices.Contains(top, result) || result.Op != Var || result.Args[0].Op != Param:
			return fmt.Errorf("result %d is not a variable at the top that starts as a parameter", i)
		case used && with == Invalid:
			return fmt.Errorf("result %d is used otherwise than by folds of one operation", i)
		}
		r.nestOp = Fold
	}
	return r.checkDialect()
}
