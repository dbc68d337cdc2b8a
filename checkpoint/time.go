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
	t, err := container.ParseTime(l.Text())
	l.refused(err)
	if l.Types[b.stored].Kind == container.Time { // version 1 stored no zones
		if zone := l.Zone(); zone.Rule != container.OwnZone && l.Err == nil {
			t = t.In(l.location(zoneAt(zone, t)))
		}
	}
	l.write(func() { *b.time(at) = t })
}

// storedZone is a zone, with its offset if it is a fixed one.
type storedZone struct {
	container.Zone
	offset int
}

func zoneAt(zone container.Zone, t time.Time) storedZone {
	if zone.Rule != container.FixedZone {
		return storedZone{Zone: zone}
	}
	_, offset := t.Zone()
	return storedZone{zone, offset}
}

// location finds a zone: one that the state has, one given to [Types], or one of the machine's
// database. All times in a zone get the same, so that those which were == still are.
func (l *loader) location(zone storedZone) *time.Location {
	zones := l.held().zones
	if zones[zone] != nil {
		return zones[zone]
	}
	location, err := l.listed.location(zone)
	if err != nil {
		l.Fail(fault.ErrType, "its time zone %q is not known here; import time/tzdata, or give Types its *time.Location", zone.Name)
		return time.UTC
	}
	zones[zone] = location
	return location
}

func (l *listing) location(zone storedZone) (*time.Location, error) {
	if zone.Rule == container.FixedZone {
		return time.FixedZone(zone.Name, zone.offset), nil
	}
	if i := slices.IndexFunc(l.zones, func(listed *time.Location) bool { return listed.String() == zone.Name }); i >= 0 {
		return l.zones[i], nil
	}
	return time.LoadLocation(zone.Name)
}
