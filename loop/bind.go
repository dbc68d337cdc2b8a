package loop

import (
	"unsafe"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/engine"
	"github.com/strided/strided/internal/mem"
)

// View supplies the next operand. A nil view, or one of another rank than the program
// expects, acts as one without elements.
func View[T any](c *Call, v *strided.View[T]) { (*engine.Call)(c).View(mem.DescOf(v)) }

// Table supplies a slice as the next operand.
func Table[T any](c *Call, table []T) {
	var element T
	(*engine.Call)(c).Slice(unsafe.Pointer(unsafe.SliceData(table)), len(table), int(unsafe.Sizeof(element)))
}

// Array supplies an array as the next operand. The program says how many elements it has,
// so an array of arrays may count as one long one. The array moves to the heap.
func Array[A any](c *Call, array *A) {
	(*engine.Call)(c).Array(unsafe.Pointer(array), int(unsafe.Sizeof(*array)))
}

// SmallArray is [Array] for one that the program only reads. It is copied at each call,
// and so may stay on the stack.
func SmallArray[A any](c *Call, array *A) {
	(*engine.Call)(c).Copy(unsafe.Pointer(array), int(unsafe.Sizeof(*array)))
}

// Scalar supplies the next parameter. T must be its type in the program, where an int is an int64.
func Scalar[T Value](c *Call, x T) { *(*T)(c.slot(uint8(unsafe.Sizeof(x)))) = x }

// slot lets Scalar inline whole in packages that do not import the engine.
func (c *Call) slot(size uint8) unsafe.Pointer { return (*engine.Call)(c).Slot(size) }

// Watch names memory from which parameters were computed. If the nest may write
// to it, the call is Plain.
func Watch[T any](c *Call, p *T) {
	(*engine.Call)(c).Watch(uintptr(unsafe.Pointer(p)), int(unsafe.Sizeof(*p)))
}

// WatchTable is [Watch] for all elements of a slice.
func WatchTable[T any](c *Call, table []T) {
	var element T
	(*engine.Call)(c).Watch(uintptr(unsafe.Pointer(unsafe.SliceData(table))), len(table)*int(unsafe.Sizeof(element)))
}

// WatchView is [Watch] for all elements of a view, which may be nil.
func WatchView[T any](c *Call, v *strided.View[T]) { (*engine.Call)(c).WatchView(mem.DescOf(v)) }
