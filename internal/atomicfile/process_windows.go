package atomicfile

import (
	"errors"

	"golang.org/x/sys/windows"
)

// processSpace is empty, since start times tell the boots apart.
func processSpace() string { return "" }

func startOf(id int) (start uint64, exists bool) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION|windows.SYNCHRONIZE, false, uint32(id))
	if err != nil {
		return 0, !errors.Is(err, windows.ERROR_INVALID_PARAMETER)
	}
	defer windows.CloseHandle(process) //nolint:errcheck // it was only asked about
	if event, _ := windows.WaitForSingleObject(process, 0); event == windows.WAIT_OBJECT_0 {
		return 0, false
	}
	var created, unused windows.Filetime
	if windows.GetProcessTimes(process, &created, &unused, &unused, &unused) != nil {
		return 0, true
	}
	return uint64(created.Nanoseconds()), true
}
