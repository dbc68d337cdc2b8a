package ir

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// These are the flaws that a text cannot have. TestParseSaysWhatIsWrong has the others.
func TestVerifyFindsFlaws(t *testing.T) {
	for want, spoil := range map[string]func(p *Program, first func(Op) *Instr){
		"argument 1 of fold is not visible":  func(_ *Program, first func(Op) *Instr) { first(Fold).Args[1] = first(Pick) },
		"argument 0 of check is not visible": func(p *Program, first func(Op) *Instr) { first(Check).Args[0] = p.Loops()[1] },
		"argument 0 of exp is not visible":   func(_ *Program, first func(Op) *Instr) { first(Exp).Args[0] = nil },
		"exp has an ID that is taken":        func(_ *Program, first func(Op) *Instr) { first(Exp).ID = first(Add).ID },
		"not below Values":                   func(p *Program, _ func(Op) *Instr) { p.Values /= 2 },
		"unknown operation":                  func(_ *Program, first func(Op) *Instr) { first(Exp).Op = opCount },
		"exp cannot have a body":             func(_ *Program, first func(Op) *Instr) { first(Exp).Attr = first(If).Attr },
		"exp has a nil Attr":                 func(_ *Program, first func(Op) *Instr) { first(Exp).Attr = nil },
		"store cannot give float64":          func(_ *Program, first func(Op) *Instr) { first(Store).Type = Float64 },
		"lt cannot give float64":             func(_ *Program, first func(Op) *Instr) { first(Lt).Type = Float64 },
		"add cannot have 0 lanes":            func(_ *Program, first func(Op) *Instr) { first(Add).Lanes = 0 },
		"which are no float32":               func(_ *Program, first func(Op) *Instr) { first(Set).Args[1].Bits = 1 << 32 },
		"load names operand 9":               func(_ *Program, first func(Op) *Instr) { first(Load).N = 9 },
		"param 9 of type int64 is not":       func(_ *Program, first func(Op) *Instr) { first(Param).N = 9 },
		"parameter θ has no type":            func(p *Program, _ func(Op) *Instr) { p.Params[3].Type = Void },
		"operand cx cannot have rank 2":      func(p *Program, _ func(Op) *Instr) { p.Operands[4].Rank = 2 },
		"result 0 is not a variable":         func(p *Program, _ func(Op) *Instr) { p.Results[0] = p.Loops()[0] },
	} {
		p, err := Parse(nestText)
		require.NoError(t, err)
		spoil(p, func(op Op) *Instr {
			all := slices.Collect(All(p.Body))
			return all[slices.IndexFunc(all, func(in *Instr) bool { return in.Op == op })]
		})
		require.ErrorContains(t, p.Verify(), want)
	}
}
