// Package memlimit tells how much memory the process may use.
package memlimit

import (
	"math"
	"sync"
	"time"

	system "github.com/KimMachineGun/automemlimit/memlimit"
)

// Bytes returns the least of the machine's memory, the limits of the process's cgroup
// and its ancestors, and the largest int. It is cheap: the answer may be a second old.
func Bytes() int64 { return process.at(time.Now()) }

// Pretend has Bytes take a limit for that of the cgroup until restore is called. It
// is for tests.
func Pretend(limit uint64) (restore func()) {
	process.setCgroup(system.Limit(limit))
	return func() { process.setCgroup(system.FromCgroup) }
}

var process = limits{machine: system.FromSystem, cgroup: system.FromCgroup}

// limits remembers an answer for a while, since finding a cgroup means parsing the
// table of mounts. It does ask again, since a running container can be resized.
type limits struct {
	mu              sync.Mutex
	machine, cgroup system.Provider
	least           int64
	expires         time.Time
}

func (l *limits) at(now time.Time) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.After(l.expires) {
		l.least = min(ask(l.machine), ask(l.cgroup))
		l.expires = now.Add(time.Second)
	}
	return l.least
}

func (l *limits) setCgroup(cgroup system.Provider) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cgroup = cgroup
	l.expires = time.Time{}
}

// ask takes a limit that cannot be read for none.
func ask(provider system.Provider) int64 {
	limit, err := provider()
	if err != nil {
		return math.MaxInt
	}
	return int64(min(limit, math.MaxInt))
}
