package lower

import (
	"cmp"
	"slices"

	"github.com/strided/strided/internal/compile/ir"
)

// form is a constant plus multiples of some values, its atoms. An integer equals its form
// in the bits that its type has.
type form struct {
	terms    []term // by rising ID; never changed once made
	constant int64
}

type term struct {
	atom  *ir.Instr
	times int64
}

// maxTerms keeps long sums of data from being taken apart.
const maxTerms = 8

func atom(in *ir.Instr) form {
	if in.IsConst() {
		return form{constant: in.Int()}
	}
	return form{terms: []term{{in, 1}}}
}

// plus returns f + times·g.
func (f form) plus(g form, times int64) form {
	sum := form{f.terms, f.constant + times*g.constant}
	if len(g.terms) == 0 || times == 0 {
		return sum
	}
	sum.terms = make([]term, 0, len(f.terms)+len(g.terms))
	rest := f.terms
	for _, t := range g.terms {
		t.times *= times
		for len(rest) > 0 && rest[0].atom.ID <= t.atom.ID {
			if rest[0].atom == t.atom {
				t.times += rest[0].times
			} else {
				sum.terms = append(sum.terms, rest[0])
			}
			rest = rest[1:]
		}
		if t.times != 0 {
			sum.terms = append(sum.terms, t)
		}
	}
	sum.terms = append(sum.terms, rest...)
	return sum
}

// shifted returns f + n.
func (f form) shifted(n int64) form { return form{f.terms, f.constant + n} }

// scaled returns n·f.
func (f form) scaled(n int64) form { return form{}.plus(f, n) }

// split returns how many times f holds an atom, and the rest of f.
func (f form) split(atom *ir.Instr) (times int64, rest form) {
	for i, t := range f.terms {
		if t.atom == atom {
			return t.times, form{slices.Concat(f.terms[:i], f.terms[i+1:]), f.constant}
		}
	}
	return 0, f
}

// parallel reports whether f and g differ by a constant.
func (f form) parallel(g form) bool { return slices.Equal(f.terms, g.terms) }

// latest returns the term that is known last, of a form that has terms.
func (f form) latest(b *ir.Builder) term {
	last := f.terms[0]
	for _, t := range f.terms[1:] {
		if b.DepthOf(t.atom) >= b.DepthOf(last.atom) {
			last = t
		}
	}
	return last
}

// build computes f in Int64. The earliest terms are added first, so that their sum can leave the most loops.
func (f form) build(b *ir.Builder) *ir.Instr {
	if len(f.terms) == 0 {
		return b.Int(f.constant)
	}
	terms := append(make([]term, 0, maxTerms), f.terms...)
	slices.SortStableFunc(terms, func(x, y term) int { return cmp.Compare(b.DepthOf(x.atom), b.DepthOf(y.atom)) })
	sum := terms[0].build(b)
	for _, t := range terms[1:] {
		if t.times == -1 {
			sum = b.Do(ir.Sub, sum, b.Convert(ir.Int64, t.atom))
		} else {
			sum = b.Do(ir.Add, sum, t.build(b))
		}
	}
	return offset(b, sum, f.constant)
}

func (t term) build(b *ir.Builder) *ir.Instr {
	x := b.Convert(ir.Int64, t.atom)
	switch t.times {
	case 1:
		return x
	case -1:
		return b.Do(ir.Neg, x)
	}
	return b.Do(ir.Mul, x, b.IntLike(x, t.times))
}

// offset returns the integer x + n.
func offset(b *ir.Builder, x *ir.Instr, n int64) *ir.Instr {
	if n == 0 {
		return x
	}
	return b.Do(ir.Add, x, b.IntLike(x, n))
}

// below returns whether x < limit when both are taken as unsigned.
func below(b *ir.Builder, x, limit *ir.Instr) *ir.Instr {
	return b.Do(ir.Lt, b.Convert(ir.Uint64, x), b.Convert(ir.Uint64, limit))
}

// forms finds the forms of a program's integers, each once.
type forms struct {
	known table[form]
}

func (fs *forms) of(in *ir.Instr) form {
	if in.IsConst() {
		return atom(in)
	}
	f := fs.known.get(in)
	if f.terms == nil {
		f = fs.find(in)
		fs.known.set(in, f)
	}
	return f
}

func (fs *forms) find(in *ir.Instr) form {
	if !linear(in) {
		return atom(in)
	}
	f := fs.of(in.Args[0])
	switch in.Op {
	case ir.Add:
		f = f.plus(fs.of(in.Args[1]), 1)
	case ir.Sub:
		f = f.plus(fs.of(in.Args[1]), -1)
	case ir.Neg:
		f = f.scaled(-1)
	case ir.Mul:
		f = f.scaled(in.Args[1].Int())
	case ir.Shl:
		f = f.scaled(1 << in.Args[1].Bits)
	}
	if len(f.terms) > maxTerms {
		return atom(in)
	}
	return f
}

// linear reports whether the form of in follows from those of its arguments.
func linear(in *ir.Instr) bool {
	if !in.Type.IsInt() {
		return false
	}
	switch in.Op {
	case ir.Add, ir.Sub, ir.Neg:
		return true
	case ir.Mul, ir.Shl:
		return in.Args[1].IsConst()
	case ir.Convert:
		return in.Args[0].Type.IsInt() && in.Type.Size() <= in.Args[0].Type.Size()
	}
	return false
}
