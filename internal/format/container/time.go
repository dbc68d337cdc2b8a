package container

import (
	"encoding/binary"
	"time"
)

// Zone is the time zone of a Time.
type Zone struct {
	Rule ZoneRule
	Name string
}

// ZoneRule says how a zone is found again.
type ZoneRule uint8

// The rules of zones.
const (
	OwnZone   ZoneRule = iota // UTC or the local one, which the time's own bytes tell
	FixedZone                 // the offset in those bytes, under the name
	NamedZone                 // that of the name in the IANA database
)

// ParseTime is UnmarshalBinary, which misreads the seconds of a negative offset that is no
// whole number of minutes. The bytes then end in the minutes and those seconds.
func ParseTime(data []byte) (t time.Time, err error) {
	const withSeconds = 16
	err = t.UnmarshalBinary(data)
	if err != nil || len(data) != withSeconds {
		return t, err
	}
	offset := 60*int(int16(binary.BigEndian.Uint16(data[13:]))) + int(int8(data[15]))
	if _, local := t.Local().Zone(); local == offset {
		return t.Local(), nil
	}
	return t.In(time.FixedZone("", offset)), nil
}
