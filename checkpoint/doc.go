// Package checkpoint saves whole program states to files that survive crashes, and
// loads them back exactly.
//
//	err := checkpoint.Save("run.ckpt", &state)
//	err = checkpoint.Load("run.ckpt", &state)
//
// A [Series] keeps the last few checkpoints of a run in a folder. [Open] looks
// inside one without its Go types.
//
// # What is saved
//
// Nothing is skipped silently. Every field is saved by name, unexported and
// embedded ones too: views, Dynamics, scalars, strings, slices, arrays, maps,
// pointers, and types with their own binary marshalling, such as time.Time. A
// struct that only inherits a marshaller by embedding is saved field by field.
// Locks are left alone. The tag `checkpoint:"-"` skips a field, and
// `checkpoint:"name"` renames it. A func, a chan or a cycle is an error that gives
// the field's path.
//
// # How it is loaded
//
// What is nil or a zero view is allocated. Any other view is filled in place, keeps
// its pitches, and must have the stored extents. Load goes through existing
// pointers, slices and maps, so whatever aliases the state stays valid; slices,
// maps and Dynamics take the stored length, and slices the stored capacity. Errors
// and immutable standard types are replaced. An interface is loaded into the value
// that it holds, or else gets a new one of a type that is built in or listed with
// [Types]. A number loads into any type that holds every value of the stored one.
//
// Afterwards, fields share memory as they did when they were saved: one pointer
// stays one, and an interior view is a view of its parent again. Where the memory
// that the state already has rules that out, the error names both fields.
//
// Load checks the whole file, types and extents before it changes anything, and
// undoes the work of unmarshallers if one refuses. So after an error the state is
// untouched, short of an I/O failure while its arrays are filled. Errors
// about the file wrap those of package strided, such as [strided.ErrChecksum].
package checkpoint
