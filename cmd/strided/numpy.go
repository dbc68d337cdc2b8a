package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
	"github.com/strided/strided/internal/format/flat"
	npyfile "github.com/strided/strided/internal/format/npy"
	"github.com/strided/strided/internal/mem"
)

type unclosable struct{ io.ReaderAt }

func (unclosable) Close() error { return nil }

func (d *dataset) readNpy(size int64) error {
	h, err := npyfile.ReadHeader(d)
	if err != nil {
		return err
	}
	switch follow := size - int64(h.Size); {
	case follow < int64(h.Payload()):
		return h.Short(follow)
	case follow > int64(h.Payload()):
		d.spare = fault.New(fault.ErrFormat, "%d bytes follow the array", follow-int64(h.Payload()))
	}
	it := npyItem("", h, size, func() (elements, error) {
		return unclosable{io.NewSectionReader(d, int64(h.Size), int64(h.Payload()))}, nil
	})
	d.items = []*item{it}
	d.verify = func(p *progress) error { // there is no checksum, but the disk may object
		p.total = int64(h.Payload())
		return errors.Join(d.spare, drain(io.LimitReader(d, p.total), p))
	}
	return it.err
}

func drain(r io.Reader, p *progress) error {
	buffer := make([]byte, flat.BlockBytes)
	for {
		n, err := r.Read(buffer)
		if p.add(n); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (d *dataset) readNpz(size int64) error {
	members, err := npyfile.ReadArchive(d, size)
	total := int64(0)
	for i := range members {
		m, it := &members[i], &item{name: members[i].Name, err: members[i].Err}
		if total += m.Size(); m.Err == nil {
			it = npyItem(m.Name, m.Header, m.Stored(), func() (elements, error) { return &memberReader{member: m}, nil })
		}
		it.checksum = func(p *progress) (uint32, error) { return m.CRC(), container.In(m.Name, verifyMember(m, p)) }
		d.items = append(d.items, it)
	}
	d.verify = func(p *progress) (damage error) {
		p.total = total
		for _, it := range d.items {
			_, err := it.checksum(p)
			damage = errors.Join(damage, err)
		}
		return damage
	}
	return err
}

// verifyMember checks a member's checksum, whether or not it holds what a view can.
func verifyMember(m *npyfile.Member, p *progress) error {
	body, err := m.OpenRaw()
	if err != nil {
		return err
	}
	if err := errors.Join(drain(body, p), body.Close()); err != nil || !fault.IsDamage(m.Err) {
		return err
	}
	return m.Err
}

func npyItem(name string, h *npyfile.Header, stored int64, open func() (elements, error)) *item {
	a := &array{elem: h.Elem, order: mem.OrderOf(h.Layout(), min(len(h.Extents), mem.MaxRank)), stored: stored, open: open}
	if err := h.Shape(&a.shape, h.Elem, 0); err != nil {
		return &item{name: name, err: err}
	}
	return &item{name: name, typeName: h.Elem.String(), array: a.recoded(func(kind mem.Kind) mem.Kind { return kind })}
}

// recoded returns the array with little-endian elements, without padding, whose
// scalars have kinds that hold all values of the old ones.
func (a *array) recoded(kindFor func(mem.Kind) mem.Kind) *array {
	var pack func(t *mem.Type) *mem.Type
	pack = func(t *mem.Type) *mem.Type {
		switch t.Kind {
		case mem.Array:
			return mem.ArrayOf(t.Len, pack(t.Elem))
		case mem.Struct:
			packed := &mem.Type{Kind: mem.Struct, Align: 1}
			for _, field := range t.Fields {
				packed.Append(field.Name, pack(field.Type))
			}
			return packed
		}
		return mem.Scalar(kindFor(t.Kind))
	}
	result := *a
	result.elem = pack(a.elem)
	result.open = func() (elements, error) {
		recoder, err := flat.NewRecoder(result.elem, a.elem, npyfile.Rules)
		if err != nil {
			return nil, err
		}
		source, err := a.open()
		if err != nil || recoder.Verbatim {
			return source, err
		}
		return &recodedReader{elements: source, recoder: recoder}, nil
	}
	return &result
}

// recodedReader must be asked for whole elements.
type recodedReader struct {
	elements
	recoder *flat.Recoder
	buffer  flat.Buffer
}

func (r *recodedReader) ReadAt(p []byte, offset int64) (int, error) {
	from, to := r.recoder.Src.Size, r.recoder.Dst.Size
	stored := r.buffer.Hold(len(p) / to * from)
	if _, err := r.elements.ReadAt(stored, offset/int64(to)*int64(from)); err != nil {
		return 0, err
	}
	r.recoder.Run(p, stored)
	return len(p), nil
}

// memberReader reads an archive's member, which can only be read from its start.
type memberReader struct {
	member *npyfile.Member
	body   io.ReadCloser
	offset int64
}

func (r *memberReader) ReadAt(p []byte, offset int64) (n int, err error) {
	if r.body == nil || offset < r.offset {
		if r.body, err = r.member.Open(); err != nil {
			return 0, err
		}
		r.offset = 0
	}
	if _, err = io.CopyN(io.Discard, r.body, offset-r.offset); err == nil {
		n, err = io.ReadFull(r.body, p)
	}
	if r.offset = offset + int64(n); err == nil && r.offset == int64(r.member.Header.Payload()) {
		_, err = io.Copy(io.Discard, r.body) // the checksum is checked at the end
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", mem.Printable(r.member.Name), err)
	}
	return n, err
}

func (r *memberReader) Close() error {
	if r.body == nil {
		return nil
	}
	return r.body.Close()
}
