package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf16"

	"github.com/dustin/go-humanize"

	"github.com/strided/strided/internal/mem"
)

type lsCommand struct {
	File string `arg:"" help:"A file, or the folder of a series."`
	JSON bool   `help:"Print JSON."`
}

type listedItem struct {
	Name     string `json:"name"`
	Type     string `json:"type,omitempty"`
	Extents  *[]int `json:"extents,omitempty"`
	Layout   string `json:"layout,omitempty"`
	Label    string `json:"label,omitempty"`
	Capacity int    `json:"capacity,omitempty"` // of a slice, if that passes its length
	Bytes    int64  `json:"bytes"`
	Stored   int64  `json:"stored,omitempty"`
	Value    string `json:"value,omitempty"`
	SameAs   string `json:"sameAs,omitempty"`
	Error    string `json:"error,omitempty"`
}

type listedStep struct {
	Step     int       `json:"step"`
	File     string    `json:"file"`
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified"`
}

func (ls *lsCommand) Run(c *console) error {
	if isSeries(ls.File) {
		return ls.listSteps(c)
	}
	d, err := c.open(ls.File)
	if err != nil {
		return err
	}
	defer d.Close()
	return list(c, ls.JSON, "NAME\tTYPE\tEXTENTS\tLAYOUT\tSIZE\t", len(d.items), func(i int) (any, string) { return listItem(d.items[i]) })
}

func listItem(it *item) (listed listedItem, row string) {
	listed = listedItem{Name: it.name, Type: it.typeName, Value: it.text, SameAs: it.sameAs}
	extents, size, note := "", "", it.text
	if it.array != nil {
		listed.Bytes = it.bytes()
	}
	switch {
	case it.err != nil:
		listed.Error, note = it.err.Error(), it.err.Error()
	case it.array != nil && !it.scalar:
		listed.Extents, listed.Layout, listed.Label, listed.Stored = new(it.shape.Extents()), it.shape.FullLayout().String(), it.shape.Label, it.stored
		extents, size = mem.List(it.shape.Extents()), humanize.IBytes(uint64(it.bytes()))
		if it.sameAs != "" {
			note = "the same as " + it.sameAs
		} else if it.shape.Label != "" {
			note = "label " + strconv.Quote(it.shape.Label)
		}
	}
	if it.entry != nil && it.entry.Spare > 0 {
		length := it.entry.Len
		if it.array != nil {
			length = it.shape.Len
		}
		listed.Capacity = length + min(it.entry.Spare, math.MaxInt-length)
		note = strings.TrimPrefix(fmt.Sprint(note, ", capacity ", listed.Capacity), ", ")
	}
	const longest = 160
	if runes := []rune(note); len(runes) > longest {
		note = string(runes[:longest]) + "..."
	}
	return listed, strings.Join([]string{it.title(), it.typeName, extents, listed.Layout, size, mem.Printable(note)}, "\t")
}

func (ls *lsCommand) listSteps(c *console) error {
	var listed []listedStep
	failures := visitSteps(ls.File, allSteps, func(step int, file string) error {
		info, err := os.Stat(file)
		if err == nil {
			listed = append(listed, listedStep{step, filepath.Base(file), info.Size(), info.ModTime()})
		}
		return err
	})
	if len(failures) > 0 {
		return failures[0]
	}
	return list(c, ls.JSON, "STEP\tFILE\tSIZE\tMODIFIED", len(listed), func(i int) (any, string) {
		s := listed[i]
		return s, fmt.Sprintf("%d\t%s\t%s\t%s", s.Step, s.File, humanize.IBytes(uint64(s.Bytes)), s.Modified.Format(time.DateTime))
	})
}

// list prints n rows as a table, or as a JSON array.
func list(c *console, asJSON bool, heading string, n int, row func(i int) (value any, text string)) error {
	if !asJSON {
		const alignedRows = 10_000 // at a time, since they wait in memory
		table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, heading)
		for i := range n {
			_, text := row(i)
			if fmt.Fprintln(table, text); i%alignedRows == alignedRows-1 {
				_ = table.Flush() // as c.out will report
			}
		}
		return table.Flush()
	}
	c.printf("[")
	for i := range n {
		value, _ := row(i)
		data, err := json.Marshal(value)
		if err != nil {
			return err
		}
		c.printf("%s\n  %s", ","[:min(i, 1)], escapeUnprintable(string(data)))
	}
	c.printf("\n]\n")
	return nil
}

// escapeUnprintable escapes what JSON allows in a string and a terminal acts on.
func escapeUnprintable(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
