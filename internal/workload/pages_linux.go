package workload

import "golang.org/x/sys/unix"

// withPlainPages runs f without huge pages. The library's advice to use them
// outlives its arrays, so a baseline would otherwise gain from it too.
func withPlainPages(f func()) {
	Check(unix.Prctl(unix.PR_SET_THP_DISABLE, 1, 0, 0, 0))
	f()
	Check(unix.Prctl(unix.PR_SET_THP_DISABLE, 0, 0, 0, 0))
}
