package mem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The advice outlives the allocation, so it is kept from all but large blocks.
const minHuge = 16 << 20

// adviseHuge asks for huge pages, which spare a large block most of its page
// faults and TLB misses. A kernel that declines changes only the speed.
func adviseHuge(block unsafe.Pointer, size int) {
	if size >= minHuge {
		skip := -uintptr(block) & uintptr(os.Getpagesize()-1)
		_ = unix.Madvise(BytesAt(block, size)[skip:], unix.MADV_HUGEPAGE)
	}
}
