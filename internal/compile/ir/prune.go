package ir

import "slices"

// Prune drops the instructions that no effect and no result depends on.
func (p *Program) Prune() {
	l := liveness{live: make([]bool, p.Values)}
	for _, result := range p.Results {
		l.need(result)
	}
	for l.again = true; l.again; {
		l.again = false
		l.mark(p.Body)
	}
	p.Body = l.sweep(p.Body)
}

type liveness struct {
	live  []bool
	again bool // a variable has come to life, and with it perhaps a Set that was passed
}

func (l *liveness) need(in *Instr) {
	l.again = l.again || in.Op == Var && !l.live[in.ID]
	l.live[in.ID] = true
}

// mark goes from last to first, and reports whether anything in the body lives.
func (l *liveness) mark(body []*Instr) (lives bool) {
	for _, in := range slices.Backward(body) {
		switch in.Op {
		case If, For:
			l.live[in.ID] = l.mark(in.Body)
		case Set, Fold:
			l.live[in.ID] = l.live[in.Args[0].ID]
		case Var, Get, Read, Gather:
		default:
			l.live[in.ID] = l.live[in.ID] || !in.Op.Pure()
		}
		if l.live[in.ID] {
			lives = true
			for _, arg := range in.Args {
				l.need(arg)
			}
		}
	}
	return lives
}

func (l *liveness) sweep(body []*Instr) []*Instr {
	kept := body[:0]
	for _, in := range body {
		if !l.live[in.ID] {
			continue
		}
		if in.Body != nil {
			in.Body = l.sweep(in.Body)
		}
		kept = append(kept, in)
	}
	return kept
}
