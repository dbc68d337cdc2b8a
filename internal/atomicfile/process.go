package atomicfile

import (
	"hash/crc32"
	"os"
	"sync"
)

// Process tells one process from all others that may use a folder.
type Process struct {
	Machine uint32 // a hash of the host's name and identity
	Space   uint32 // a hash of the boot and the container in which ID has its meaning
	ID      int
	Start   uint64 // when it began, in the system's own units, or 0 if that is not known
}

var thisProcess = sync.OnceValue(func() Process {
	host, _ := os.Hostname()
	identity, _ := os.ReadFile("/etc/machine-id")
	start, _ := startOf(os.Getpid())
	return Process{
		Machine: crc32.ChecksumIEEE(append(identity, host...)),
		Space:   crc32.ChecksumIEEE([]byte(processSpace())),
		ID:      os.Getpid(),
		Start:   start,
	}
})

// running is for a process of the caller's machine and space. In doubt it reports true.
func (p Process) running() bool {
	start, exists := startOf(p.ID)
	return exists && (start == p.Start || start == 0 || p.Start == 0)
}
