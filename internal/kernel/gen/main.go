// Command gen writes the amd64 assembly of package kernel, with the Go
// declarations and the tables that select it.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
)

func main() {
	dir := flag.String("dir", "..", "the folder of package kernel")
	flag.Parse()
	abi, err := loadABI(filepath.Join(*dir, "abi.go"))
	if err != nil {
		log.Fatal(err)
	}
	for name, kernels := range map[string]func(*gen){
		"copy":    copyKernels,
		"arith":   arithKernels,
		"convert": convertKernels,
		"fold":    foldKernels,
	} {
		g := &gen{Context: build.NewContext(), abi: abi}
		g.ConstraintExpr("!purego")
		kernels(g)
		if err := g.write(filepath.Join(*dir, "z"+name+"_amd64")); err != nil {
			log.Fatal(err)
		}
	}
}

func loadABI(path string) (*types.Package, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, nil, 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: importer.Default()}
	pkg, err := config.Check("kernel", files, []*ast.File{file}, nil)
	if err != nil {
		return nil, err
	}
	pkg.Scope().Insert(types.NewPkgName(token.NoPos, pkg, "unsafe", types.Unsafe))
	return pkg, nil
}

func (g *gen) write(stem string) error {
	file, err := g.Result()
	if err != nil {
		return err
	}
	if err := pass.Concat(pass.Compile, pass.FunctionPass(checkAVX2)).Execute(file); err != nil {
		return err
	}
	config := printer.Config{Argv: []string{"go", "generate"}, Pkg: "kernel"}
	assembly, err := printer.NewGoAsm(config).Print(file)
	if err != nil {
		return err
	}
	var source bytes.Buffer
	fmt.Fprintf(&source, "// %s\n\n//go:build !purego\n\npackage kernel\n\nimport %q\n\n", config.GeneratedWarning(), g.imports)
	fmt.Fprintf(&source, "func init() {\n%s}\n%s", &g.tables, &g.stubs)
	formatted, err := format.Source(source.Bytes())
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(stem+".s", assembly, 0o666), os.WriteFile(stem+".go", formatted, 0o666))
}

// checkAVX2 refuses an AVX2 function that was given an instruction or a
// register of AVX-512, which the assembler would accept.
func checkAVX2(f *ir.Function) error {
	if !strings.HasSuffix(f.Name, avx2.name) {
		return nil
	}
	for _, set := range f.ISA {
		if strings.HasPrefix(set, "AVX512") {
			return fmt.Errorf("%s uses %s", f.Name, set)
		}
	}
	for _, id := range f.Allocation {
		if id.Index() >= 16 {
			return fmt.Errorf("%s needs more than 16 registers", f.Name)
		}
	}
	return nil
}
