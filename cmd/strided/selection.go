package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/strided/strided/internal/format/flat"
	npyfile "github.com/strided/strided/internal/format/npy"
	"github.com/strided/strided/internal/format/pipeline"
	"github.com/strided/strided/internal/mem"
)

// selection is an item, or a part of an array, as NAME[10, :, 2:8] names it.
type selection struct {
	*item
	title     string
	selectors []mem.Selector
	picks     [mem.MaxRank]mem.Pick
}

// choose finds what the user has named. The name may be left out if there is one item.
func (d *dataset) choose(text string) (*selection, error) {
	text = strings.TrimSpace(text)
	name, subscript := text, ""
	i, found := d.find(text)
	if open := strings.LastIndex(text, "["); !found && open >= 0 && strings.HasSuffix(text, "]") {
		name, subscript = strings.TrimSpace(text[:open]), text[open+1:len(text)-1]
		i, found = d.find(name)
	}
	if unquoted, err := strconv.Unquote(name); !found && err == nil { // as ls prints an odd name
		i, found = d.find(unquoted)
	}
	if only := len(d.items) == 1; !found && only {
		it := d.items[0]
		i, found = 0, name == "" || name == "." || it.array != nil && name == it.shape.Label
	}
	if !found && name == "" {
		return nil, fmt.Errorf("it has %d entries: name one (ls lists them)", len(d.items))
	} else if !found {
		return nil, fmt.Errorf("it has no entry %q (ls lists them)", name)
	}
	s, err := d.items[i].selection(subscript)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.items[i].title(), err)
	}
	return s, nil
}

func (it *item) selection(subscript string) (s *selection, err error) {
	s = &selection{item: it, title: it.title()}
	switch {
	case it.err != nil:
		return nil, it.err
	case it.array == nil && subscript != "":
		return nil, errors.New("it is not an array")
	case it.array == nil:
		return s, nil
	}
	if s.item = it.unfolded(); strings.TrimSpace(subscript) != "" {
		s.title = mem.Printable(it.name + "[" + subscript + "]")
		if s.selectors, err = parseSubscript(subscript, s.shape.Extents()); err != nil {
			return nil, err
		}
	}
	return s, s.shape.Resolve(&s.picks, s.selectors)
}

// unfolded returns an item whose elements are arrays as NumPy would have it, with
// more axes, if there is room for them.
func (it *item) unfolded() *item {
	elem, inner := npyfile.Unnest(it.elem)
	a, copied := *it.array, *it
	a.elem, a.shape.Elem, copied.array = elem, elem, &a
	if inner == nil || a.shape.SetExtents(slices.Concat(it.shape.Extents(), inner)) != nil {
		return it
	}
	for axis := it.shape.Rank; axis < a.shape.Rank; axis++ {
		a.order[axis] = uint8(axis)
	}
	return &copied
}

// parseSubscript reads indices and slices as Python does, but for negative steps.
func parseSubscript(text string, extents []int) (selectors []mem.Selector, err error) {
	parts := strings.Split(strings.TrimSuffix(strings.TrimSpace(text), ","), ",")
	if at := slices.IndexFunc(parts, func(p string) bool { return strings.TrimSpace(p) == "..." }); at >= 0 {
		parts = slices.Replace(parts, at, at+1, slices.Repeat([]string{":"}, max(len(extents)-len(parts)+1, 0))...)
	}
	if len(parts) > len(extents) {
		return nil, fmt.Errorf("%d indices for rank %d", len(parts), len(extents))
	}
	for axis, part := range parts {
		fields, extent := strings.Split(part, ":"), extents[axis]
		numbers := [3]int{0, extent, 1}
		for i, field := range fields {
			if field = strings.TrimSpace(field); i < len(numbers) && (field != "" || len(fields) == 1) {
				numbers[i], err = strconv.Atoi(field)
			}
			if err != nil || i == len(numbers) || numbers[2] <= 0 {
				return nil, fmt.Errorf("%q is neither an index nor start:stop:step with a positive step", strings.TrimSpace(part))
			}
			if i < 2 && numbers[i] < 0 && (numbers[i] >= -extent || len(fields) > 1) {
				numbers[i] = max(numbers[i]+extent, 0)
			}
		}
		selector, lo := mem.Index(numbers[0]), min(numbers[0], extent)
		if len(fields) > 1 {
			selector = mem.Range(lo, max(min(numbers[1], extent), lo)).Step(numbers[2])
		}
		selectors = append(selectors, selector)
	}
	return selectors, nil
}

// kept returns the axes that are not dropped, and their extents.
func (s *selection) kept() (axes, extents []int) {
	for axis, pick := range s.picks[:s.shape.Rank] {
		if !pick.Drop {
			axes, extents = append(axes, axis), append(extents, pick.Count)
		}
	}
	return axes, extents
}

// number returns the place in the file of the element at an index of the selection.
func (s *selection) number(index []int) int {
	var full [mem.MaxRank]int
	for axis, pick := range s.picks[:s.shape.Rank] {
		if full[axis] = pick.First; !pick.Drop {
			full[axis], index = pick.First+index[0]*pick.Step, index[1:]
		}
	}
	n := 0
	for _, axis := range s.order[:s.shape.Rank] {
		n = n*s.shape.Extent[axis] + full[axis]
	}
	return n
}

// scan reads the selection a block at a time. It calls f with the elements of each box
// of it, and the box's place in the selection, both in the file's order of axes.
func (s *selection) scan(p *progress, f func(elements []byte, place []mem.Pick)) (err error) {
	window := flat.Whole(s.shape.Extents(), s.order).Select(&s.picks, s.order)
	source, err := s.open()
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, source.Close()) }()
	p.total = int64(window.Len()) * int64(s.elem.Size)
	receive := func(elements []byte, lo, hi int) error {
		place, _ := flat.NextBox(window.Extents(), lo, hi)
		f(elements, place[:s.shape.Rank])
		return nil
	}
	fetch := func(room *pipeline.Room, _, k int) ([]byte, error) {
		lo, hi := s.cut().Block(k)
		return s.read(source, lo, hi, &room.Stored)
	}
	g := pipeline.Gatherer{Cut: s.cut(), Parts: []pipeline.Part{{Window: window, Receive: receive}}, Fetch: fetch, Serial: true, Progress: p.count}
	return g.Run()
}
