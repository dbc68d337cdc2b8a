// Command strided looks inside checkpoints, single records, and NumPy's .npy and
// .npz files, which it tells apart by their content. docs/command.md describes it.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/strided/strided/internal/mem"
)

type commands struct {
	Ls      lsCommand      `cmd:"" help:"List what a file holds, or the steps of a series."`
	Show    showCommand    `cmd:"" help:"Print values, or their statistics."`
	Verify  verifyCommand  `cmd:"" help:"Check files for damage. Exits with 1 if there is any."`
	Diff    diffCommand    `cmd:"" help:"Compare two files. Exits with 0 if they agree, 1 if not, 2 on trouble."`
	Convert convertCommand `cmd:"" help:"Convert between checkpoint, .npy and .npz."`
	Plot    plotCommand    `cmd:"" help:"Draw a heat map of a 2-D slice, or a line for a 1-D one."`
}

// console is where a command's results and remarks go.
type console struct {
	out *bufio.Writer
	err io.Writer
}

func (c *console) printf(format string, args ...any) { fmt.Fprintf(c.out, format, args...) }

// remark writes one line that no text from a file can break or colour.
func (c *console) remark(format string, args ...any) {
	_ = c.out.Flush() // its error is reported at the end
	text := strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "; ")
	fmt.Fprintln(c.err, "strided:", mem.Printable(text))
}

// exitStatus ends a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

const (
	failure exitStatus = 1
	trouble exitStatus = 2
)

func main() {
	debug.SetMemoryLimit(200 << 20) // has the collector work harder from there on
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) int {
	c := &console{bufio.NewWriter(stdout), stderr}
	parser := kong.Must(new(commands), kong.Name("strided"), kong.Writers(stdout, stderr),
		kong.Description("Looks inside checkpoints, single records, .npy and .npz files."))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		c.remark("%v; see strided --help", err)
		return int(trouble)
	}
	if err = command.Run(c); err == nil {
		err = c.out.Flush()
	}
	if err == nil {
		return 0
	}
	status, told := errors.AsType[exitStatus](err)
	if !told {
		if c.remark("%v", err); command.Selected().Name == "diff" {
			return int(trouble)
		}
		return int(failure)
	}
	_ = c.out.Flush() // the status says failure already
	return int(status)
}
