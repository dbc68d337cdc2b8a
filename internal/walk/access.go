package walk

// Access is the set of things that an operation does to an operand.
type Access uint8

// The kinds of access.
const (
	Read Access = 1 << iota
	Written
	Added // to, in any order
)

// Changes reports whether the operand's memory may change.
func (a Access) Changes() bool { return a&(Written|Added) != 0 }

// Streams reports whether stores may pass the cache by, since nothing loads those lines anyway.
func (a Access) Streams() bool { return a == Written }
