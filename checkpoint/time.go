package checkpoint

import (
	"slices"
	"time"

	"github.com/strided/strided/internal/fault"
	"github.com/strided/strided/internal/format/container"
)

func (e *encoder) time(t time.Time) error {
	data, err := t.MarshalBinary()
	zone := zoneOf(t)
	e.text(string(data))
	e.number(int(zone.Rule))
	e.text(zone.Name)
	return err
}

func zoneOf(t time.Time) container.Zone {
	name := t.Location().String()
	abbreviation, _ := t.Zone()
	switch start, end := t.ZoneBounds(); {
	case t.Location() == time.UTC || t.Location() == time.Local:
		return container.Zone{}
	case start.IsZero() && end.IsZero() && abbreviation == name:
		return container.Zone{Rule: container.FixedZone, Name: name}
	}
	return container.Zone{Rule: container.NamedZone, Name: name}
}

func (l *loader) time(b *binding, at address) {
	var t time.Time
	l.refused(t.UnmarshalBinary(l.Text()))
	if l.Types[b.stored].Kind == container.Time { // version 1 stored no zones
		if zone := l.Zone(); zone.Rule != container.OwnZone && l.Err == nil {
			_, offset := t.Zone()
			t = t.In(l.location(storedZone{zone, offset}, *b.time(at)))
		}
	}
	l.write(func() { *b.time(at) = t })
}

// storedZone is a zone with the offset that it had at some time.
type storedZone struct {
	container.Zone
	offset int
}

// location finds a zone: that of the time being loaded over, one given to [Types], or
// one of the machine's database.
func (l *loader) location(zone storedZone, old time.Time) *time.Location {
	_, oldOffset := old.Zone()
	if zone.Rule == container.NamedZone {
		zone.offset, oldOffset = 0, 0
	}
	if zone == (storedZone{zoneOf(old), oldOffset}) {
		return old.Location()
	}
	if l.zones[zone] != nil {
		return l.zones[zone]
	}
	location := time.FixedZone(zone.Name, zone.offset)
	isNamed := func(listed *time.Location) bool { return listed.String() == zone.Name }
	if i := slices.IndexFunc(l.listed.zones, isNamed); zone.Rule == container.NamedZone && i >= 0 {
		location = l.listed.zones[i]
	} else if zone.Rule == container.NamedZone {
		found, err := time.LoadLocation(zone.Name)
		if err != nil {
			l.Fail(fault.ErrType, "its time zone %q is not known here; import time/tzdata, or give Types its *time.Location", zone.Name)
			return time.UTC
		}
		location = found
	}
	l.zones[zone] = location
	return location
}
