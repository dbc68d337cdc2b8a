// Package digest sums up the declarations of a Go file, so that the generator and
// the running program can agree on whether one has changed.
//
// A sum covers a declaration's tokens. It ignores comments, layout, and the place of
// the declaration in its file or group, unless iota makes that matter.
package digest

import (
	"go/token"
	"slices"
	"strconv"
)

// File is the summary of a source file.
type File struct {
	// Decls has the sums of functions, types and constants by name, and of methods by [Method].
	Decls map[string]uint64
	// Imports has each import in the form of [Import].
	Imports []string
	// Constrained is set if the file has a //go:build line.
	Constrained bool
}

// Method returns the key of a method in [File.Decls].
func Method(receiver, name string) string { return receiver + "." + name }

// Import returns an import as one string. name is empty unless the source gives one.
func Import(name, pathLiteral string) string {
	path, _ := strconv.Unquote(pathLiteral)
	if name == "" {
		return path
	}
	return name + " " + path
}

// Text returns the sum of a whole file. It ignores carriage returns, and allocates nothing.
func Text(text string) uint64 { return uint64(emptySum.add(text)) }

// sum is a 64-bit FNV-1a hash.
type sum uint64

const emptySum sum = 14695981039346656037

func (s sum) add(text string) sum {
	const prime = 1099511628211
	for i := range len(text) {
		if text[i] != '\r' {
			s = (s ^ sum(text[i])) * prime
		}
	}
	return s
}

func (s sum) addWords(ws words) sum {
	for _, w := range ws {
		s = s.add(w.text).add("\x00")
	}
	return s
}

// Scan summarises a file. The result is of no use unless the file compiles.
func Scan(text string) *File {
	all, constrained := scan(text)
	f := &File{Decls: map[string]uint64{}, Constrained: constrained}
	for _, decl := range all.split(token.SEMICOLON) {
		switch decl[0].token {
		case token.IMPORT:
			f.addImports(decl.specs())
		case token.CONST:
			f.addConstants(decl.specs())
		case token.TYPE:
			for _, spec := range decl.specs() {
				f.Decls[spec[0].text] = uint64(emptySum.add("type").addWords(spec))
			}
		case token.FUNC:
			f.Decls[funcName(decl)] = uint64(emptySum.addWords(decl))
		}
	}
	return f
}

func (f *File) addImports(specs []words) {
	for _, spec := range specs {
		name := ""
		if len(spec) > 1 {
			name = spec[0].text
		}
		f.Imports = append(f.Imports, Import(name, spec[len(spec)-1].text))
	}
}

// addConstants sums each constant as if it stood alone, with its type and value spelt out.
func (f *File) addConstants(specs []words) {
	var typ words
	var values []words
	for line, spec := range specs {
		sides := spec.split(token.ASSIGN)
		if len(sides) == 0 {
			continue
		}
		names := sides[0].split(token.COMMA)
		if len(sides) > 1 && len(names) > 0 {
			typ = names[len(names)-1][1:]
			values = sides[1].split(token.COMMA)
		}
		for i, name := range names[:min(len(names), len(values))] {
			s := emptySum.add("const").addWords(typ).add("=").addWords(values[i])
			if slices.Contains(values[i], word{token.IDENT, "iota"}) {
				s = s.add(strconv.Itoa(line))
			}
			f.Decls[name[0].text] = uint64(s)
		}
	}
}

// funcName returns the key of a function or a method.
func funcName(decl words) string {
	receiver, depth, inTypeParameters := "", 0, false
	for _, w := range decl[1:] {
		depth += w.nesting()
		inTypeParameters = inTypeParameters || w.token == token.LBRACK
		switch {
		case w.token != token.IDENT:
		case depth == 0 && receiver == "":
			return w.text
		case depth == 0:
			return Method(receiver, w.text)
		case !inTypeParameters:
			receiver = w.text
		}
	}
	return ""
}
