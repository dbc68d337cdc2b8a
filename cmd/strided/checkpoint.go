package main

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/mem"
)

func (d *dataset) readCheckpoint(r *container.Reader, err error) error {
	if err != nil {
		return err
	}
	directory, err := r.Directory()
	if err != nil {
		return err
	}
	d.checkpoint = r
	d.find = directory.Find
	d.interfaces = directory.Interfaces
	d.verify = func(p *progress) error {
		meter := &container.Meter{Progress: p.set}
		for i := range r.Index {
			meter.Total += int64(r.Index[i].Payload())
		}
		return r.Verify(meter)
	}
	for i := range directory.Entries {
		d.items = append(d.items, itemOf(r, &directory.Entries[i]))
	}
	return nil
}

func itemOf(r *container.Reader, e *container.Entry) *item {
	it := &item{name: e.Name, typeName: e.TypeName(), entry: e}
	if e.Repeat {
		it.sameAs = container.Describe(e.SameAs)
	}
	switch kind := e.Type.Kind; {
	case e.Record >= 0 && r.Index[e.Record].IsZeroView():
		it.typeName, it.text = e.Elem.String(), "the zero View"
	case e.Record >= 0:
		it.typeName, it.array = e.Elem.String(), recordArray(r, e.Record, e.Elem)
	case e.Nil:
		it.text = "nil"
	case kind.Scalar() != mem.Opaque:
		it.text, it.array = string(container.AppendScalar(nil, kind.Scalar(), e.Data)), scalarArray(kind.Scalar(), e.Data)
	case kind == container.String || kind == container.Error:
		it.text = strconv.Quote(string(e.Data))
	case kind == container.Time || kind == container.Binary:
		it.text = string(container.AppendMarshalled(nil, e.Type, e.Data, e.Zone))
	case e.Part != nil:
		it.text = fmt.Sprintf("the same as %s[%d:%d]", mem.Printable(e.SameAs), e.Part.First, e.Part.First+e.Len)
	case e.Repeat:
		it.text = "the same as " + it.sameAs
	default:
		it.text = "empty"
	}
	return it
}

func scalarArray(kind mem.Kind, data []byte) *array {
	a := &array{elem: mem.Scalar(kind), scalar: true, stored: int64(len(data))}
	a.shape.Elem = a.elem
	a.shape.Recount()
	a.open = func() (elements, error) { return unclosable{bytes.NewReader(data)}, nil }
	return a
}

func recordArray(r *container.Reader, i int, elem *mem.Type) *array {
	rec := &r.Index[i]
	return &array{elem: elem, shape: rec.Shape(elem), order: rec.Order(), stored: rec.Stored(), open: func() (elements, error) { return r.Elements(i), nil }}
}
