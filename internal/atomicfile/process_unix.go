//go:build unix

package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// processSpace is empty on systems other than Linux.
func processSpace() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return string(boot) + namespace
}

func startOf(id int) (start uint64, exists bool) {
	if errors.Is(syscall.Kill(id, 0), syscall.ESRCH) {
		return 0, false
	}
	if runtime.GOOS != "linux" {
		return 0, true
	}
	// The fields of proc(5), counted from the one after the program's name.
	const stateField, startField = 0, 19
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startField {
		return 0, true
	}
	start, _ = strconv.ParseUint(fields[startField], 10, 64)
	return start, fields[stateField] != "Z" // which has ended, though no one has waited for it
}
