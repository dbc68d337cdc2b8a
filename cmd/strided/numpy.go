package main

import (
	"cmp"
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
	if d.spare != nil {
		end := int64(h.Size) + int64(h.Payload())
		it.unread = func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(d, end, size-end)), nil }
	}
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
	for i := range members {
		d.items = append(d.items, memberItem(&members[i]))
	}
	d.verify = func(p *progress) (damage error) {
		for i := range members {
			p.total += members[i].Size()
		}
		for i := range members {
			damage = errors.Join(damage, container.In(members[i].Name, verifyMember(&members[i], p)))
		}
		return damage
	}
	return err
}

func memberItem(m *npyfile.Member) *item {
	it := &item{name: m.Name, err: m.Err}
	if m.Err == nil {
		it = npyItem(m.Name, m.Header, m.Stored(), func() (elements, error) { return &memberReader{member: m}, nil })
	}
	var read int64
	if it.err == nil {
		read = int64(m.Header.Size) + int64(m.Header.Payload())
	}
	if it.err != nil || read < m.Size() {
		it.unread = func() (io.ReadCloser, error) { return openMemberAt(m, read) }
	}
	return it
}

// openMemberAt returns a member's bytes from an offset on, unless its header is damaged.
func openMemberAt(m *npyfile.Member, offset int64) (io.ReadCloser, error) {
	body, err := m.OpenRaw()
	if err != nil {
		return nil, err
	}
	_, err = io.CopyN(io.Discard, body, offset)
	if err == nil && fault.IsDamage(m.Err) {
		_, err = io.Copy(io.Discard, body) // a wrong checksum explains the damage best
		err = cmp.Or(err, m.Err)
	}
	if err != nil {
		return nil, errors.Join(err, body.Close())
	}
	return body, nil
}

// verifyMember checks a member's checksum, whether or not it holds what a view can.
func verifyMember(m *npyfile.Member, p *progress) error {
	body, err := openMemberAt(m, 0)
	if err != nil {
		return err
	}
	return errors.Join(drain(body, p), body.Close())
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
