package depend

import "github.com/strided/strided/internal/compile/ir"

// Static returns what holds for all values of the parameters, if the operands share no memory that is written.
func Static(p *ir.Program) Report { return Concrete(p, &Facts{}) }

// Concrete returns what holds for one call. It keeps no reference to f.
func Concrete(p *ir.Program, f *Facts) Report {
	loops := make([]Loop, len(p.Loops()))
	for i := range loops {
		loops[i].Kind = Carried
	}
	return Report{Loops: loops}
}

// Shown returns a dependence between the turns of loop 0 that the source shows: one that is there
// for all values of the parameters but those that make the loops trivially short.
func Shown(p *ir.Program) (c Conflict, shown bool) { return Conflict{}, false }
