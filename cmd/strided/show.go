package main

import (
	"io"
	"maps"
	"slices"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/text"
)

type showCommand struct {
	File  string `arg:"" help:"A file, or a series for its newest step."`
	Name  string `arg:"" optional:"" help:"An entry, or a part of one as in 'U[10, :, 2:8]'. Without it, every entry."`
	Stats bool   `help:"Print the count, minimum, maximum, mean and standard deviation."`
}

func (show *showCommand) Run(c *console) error {
	d, err := c.open(show.File)
	if err != nil {
		return err
	}
	defer d.Close()
	if show.Name != "" || len(d.items) == 1 {
		s, err := d.choose(show.Name)
		if err == nil {
			err = show.one(c, s, false)
		}
		return failed(d.Name(), err)
	}
	for _, it := range d.items {
		if s, unreadable := it.selection(""); fault.IsDamage(unreadable) {
			return failed(d.Name(), container.In(it.name, unreadable))
		} else if unreadable != nil {
			c.printf("%s: %s\n", it.title(), mem.Printable(unreadable.Error()))
		} else if err := show.one(c, s, true); err != nil {
			return failed(d.Name(), err)
		}
	}
	return nil
}

func (show *showCommand) one(c *console, s *selection, titled bool) error {
	switch {
	case s.array == nil || s.scalar:
		if titled {
			c.printf("%s: ", s.title)
		}
		c.printf("%s\n", s.text)
		return nil
	case show.Stats:
		return printStats(c, s)
	case titled:
		c.printf("%s:\n", s.title)
	}
	return printValues(c, s)
}

// printValues reads only the elements that it shows, in the order of the file.
func printValues(c *console, s *selection) error {
	_, extents := s.kept()
	cells := map[int]string{}
	if err := text.Print(io.Discard, extents, func(index []int) string { cells[s.number(index)] = ""; return "" }); err != nil {
		return err
	}
	source, err := s.open()
	if err != nil {
		return err
	}
	defer source.Close()
	element := make([]byte, s.elem.Size)
	for _, n := range slices.Sorted(maps.Keys(cells)) {
		if _, err := source.ReadAt(element, int64(n)*int64(len(element))); err != nil {
			return err
		}
		cells[n] = format(s.elem, element)
	}
	defer c.printf("\n")
	return text.Print(c.out, extents, func(index []int) string { return cells[s.number(index)] })
}
