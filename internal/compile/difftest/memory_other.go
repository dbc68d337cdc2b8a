//go:build !unix

package difftest

// allocate returns bytes that are aligned for any element. There are no guard pages on this system.
func allocate(size int, _ bool) (bytes []byte, free func()) {
	return make([]byte, size+16)[:size:size], func() {}
}
