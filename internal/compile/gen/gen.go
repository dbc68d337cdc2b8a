// Package gen writes strided_gen.go: for each function of a package that is marked
// //strided:compile, a Fast copy in which the loops over views are calls of package loop.
//
// It reads the folder and finds the marks (folder.go, marks.go), checks types (check.go),
// chooses the nests (choose.go, from what views.go and indices.go find), translates them for each
// choice of type arguments (generic.go), notes what they rest on (basis.go, pins.go),
// and writes the file (write*.go, output.go).
package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"slices"
)

// Output is the name of the generated file.
const Output = "strided_gen.go"

const suffix = "Fast"

// Generate brings [Output] up to date for the package in a folder, or removes it if nothing is
// marked. After an error the file is as it was. The error has a line for each problem in the source.
func Generate(dir string) error {
	text, err := Text(dir)
	if err != nil {
		return err
	}
	if text == nil {
		return remove(dir)
	}
	return write(dir, text)
}

// Text returns what [Generate] would write, or nil if nothing is marked.
func Text(dir string) ([]byte, error) {
	p, err := readFolder(dir)
	if err != nil {
		return nil, err
	}
	if p.broken || len(p.marked) == 0 {
		return nil, p.err()
	}
	if err := p.checkTypes(); err != nil {
		return nil, err
	}
	if p.broken {
		return nil, p.err()
	}
	w := newWriter(p)
	c := newChooser(p, w.names.forNests())
	for _, f := range p.marked {
		if !f.refused {
			w.function(c.choose(f))
		}
	}
	if len(p.problems) > 0 {
		return nil, p.err()
	}
	return w.finish()
}

// problem is something in the user's source that stops generation.
type problem struct {
	at     token.Position
	reason string
}

func (p problem) Error() string { return p.at.String() + ": " + p.reason }

func (p *pkg) errorf(pos token.Pos, format string, args ...any) {
	p.problems = append(p.problems, problem{p.position(pos), fmt.Sprintf(format, args...)})
}

// err returns the problems in the order of the source, each once.
func (p *pkg) err() error {
	slices.SortStableFunc(p.problems, func(a, b problem) int {
		return cmp.Or(cmp.Compare(a.at.Filename, b.at.Filename), cmp.Compare(a.at.Offset, b.at.Offset))
	})
	var all []error
	for i, each := range p.problems {
		if !slices.Contains(p.problems[:i], each) {
			all = append(all, each)
		}
	}
	return errors.Join(all...)
}
