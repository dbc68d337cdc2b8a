// Command stridedgen writes strided_gen.go, which has a Fast form of each function that is
// marked //strided:compile. Add it to a module with
//
//	go get -tool github.com/strided/strided/cmd/stridedgen
//
// and put this line in a file of the package:
//
//	//go:generate go tool stridedgen
//
// Package [github.com/strided/strided/loop] says what compiles.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/strided/strided/internal/compile/gen"
	_ "github.com/strided/strided/loop" // so that go get -tool and go mod vendor fetch all that generated code needs
)

const usage = `Usage: stridedgen [folder ...]

Writes ` + gen.Output + ` for the package in each folder, by default the current one.
It has a Fast form of each function that is marked //strided:compile.
`

func main() {
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	flag.Parse()
	folders := flag.Args()
	if len(folders) == 0 {
		folders = []string{"."}
	}
	status := 0
	for _, folder := range folders {
		if err := gen.Generate(folder); err != nil {
			fmt.Fprintln(os.Stderr, err)
			status = 1
		}
	}
	os.Exit(status)
}
