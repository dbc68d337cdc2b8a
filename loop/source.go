package loop

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/strided/strided/internal/compile/digest"
)

// Source is what a Fast function was generated from. Generated code fills it with constants
// and addresses alone, so it is ready before any package variable is initialised.
type Source struct {
	Func  string  // the Fast function
	Files []*File // where the declarations were
	Decls []Decl
	Facts []Fact

	current atomic.Bool
	once    sync.Once
	change  string
}

// File is a source file that is embedded in the program.
type File struct {
	Text *string // as it was compiled
	Sum  uint64  // of the text that the generator saw

	once    sync.Once
	summary *digest.File
}

// Decl is a function, a method, a type or a constant, as the generator saw it.
type Decl struct {
	Name    string
	Sum     uint64
	Imports []string // those of its file that it uses
}

// Fact is something that the generator took from another package.
type Fact struct {
	Name  string
	Holds bool
}

// Check panics if the source has changed since the code was generated.
// Once it has passed, it costs one atomic load.
func (s *Source) Check() {
	if !s.current.Load() {
		s.compare()
	}
}

func (s *Source) compare() {
	s.once.Do(func() { s.change = s.firstChange() })
	if s.change != "" {
		panic("strided: " + s.Func + " is stale: " + s.change + " since it was generated; run go generate")
	}
	s.current.Store(true)
}

// firstChange returns what has changed, or "".
func (s *Source) firstChange() string {
	for _, fact := range s.Facts {
		if !fact.Holds {
			return fact.Name + " has changed"
		}
	}
	if !slices.ContainsFunc(s.Files, (*File).edited) {
		return ""
	}
	for _, decl := range s.Decls {
		if change := decl.change(s.Files); change != "" {
			return change
		}
	}
	return ""
}

func (f *File) edited() bool { return digest.Text(*f.Text) != f.Sum }

func (f *File) summarise() *digest.File {
	f.once.Do(func() { f.summary = digest.Scan(*f.Text) })
	return f.summary
}

// change returns how the declaration has changed, or "". It may have moved between the files.
func (d *Decl) change(files []*File) string {
	for _, file := range files {
		now := file.summarise()
		sum, found := now.Decls[d.Name]
		lost := func(spec string) bool { return !slices.Contains(now.Imports, spec) }
		switch {
		case !found:
			continue
		case sum != d.Sum:
			return d.Name + " has changed"
		case now.Constrained:
			return "the file of " + d.Name + " has gained a build constraint"
		case slices.ContainsFunc(d.Imports, lost):
			return "an import that " + d.Name + " uses has changed"
		}
		return ""
	}
	return d.Name + " has been moved or removed"
}
