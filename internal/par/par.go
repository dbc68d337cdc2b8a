// Package par spreads work over threads.
package par

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Workers returns how many workers to use when each should have at least least
// of the work.
func Workers(work, least int) int {
	if work < 2*least {
		return 1
	}
	return min(work/least, runtime.GOMAXPROCS(0))
}

// Share returns the ith of parts nearly equal ranges of [0, n).
func Share(n, parts, i int) (lo, hi int) {
	size, extra := n/parts, n%parts
	return i*size + min(i, extra), (i+1)*size + min(i+1, extra)
}

// Run calls body for every task in [0, tasks), and returns when all calls have.
// Calls with the same worker, which is below workers, never overlap. Each worker
// starts on its own share of the tasks, in order, so that repeated calls find
// their data in the same cache; then it takes from the others.
//
// The caller is worker 0 and waits only for tasks that have begun, so nested and
// concurrent calls cannot deadlock. If body panics, tasks that have not begun
// are dropped and Run panics with a [Panic], which is a runtime.Error if the value was.
func Run(tasks, workers int, body func(worker, task int)) {
	workers = max(min(workers, tasks), 1)
	j := jobs.Get().(*job)
	j.body = body
	j.shares = slices.Grow(j.shares[:0], workers)[:workers]
	j.holders.Store(int32(workers))
	for w := range j.shares {
		lo, hi := Share(tasks, workers, w)
		j.shares[w].next.Store(int64(lo))
		j.shares[w].end = int64(hi)
	}
	running.Add(1)
	defer j.finish()
	for w := 1; w < workers; w++ {
		enlist(j, w)
	}
	j.work(0)
}

type job struct {
	body    func(worker, task int)
	shares  []share
	failure atomic.Pointer[Panic]
	// Helpers hold busy for reading. Its writer, finish, waits for them and
	// shuts out those that come late.
	busy    sync.RWMutex
	helping atomic.Int32
	holders atomic.Int32 // the caller and the helpers, late ones too, that have not let go
}

var jobs = sync.Pool{New: func() any { return new(job) }}

// release lets go of j. The last to do so, which is after finish, readies it for another call.
func (j *job) release() {
	if j.holders.Add(-1) == 0 {
		j.busy.Unlock()
		jobs.Put(j)
	}
}

type share struct {
	next atomic.Int64
	end  int64
	_    [48]byte // a cache line each
}

func (j *job) work(worker int) {
	returned := false
	defer func() {
		if !returned {
			j.failure.CompareAndSwap(nil, capture(recover()))
		}
	}()
	for i := range j.shares {
		s := &j.shares[(worker+i)%len(j.shares)]
		for s.next.Load() < s.end && j.failure.Load() == nil {
			if task := s.next.Add(1) - 1; task < s.end {
				j.body(worker, int(task))
			}
		}
	}
	returned = true
}

func (j *job) help(worker int) {
	defer j.release()
	if j.busy.TryRLock() {
		j.helping.Add(1)
		defer j.helping.Add(-1)
		defer j.busy.RUnlock()
		j.work(worker)
	}
}

func (j *job) finish() {
	for spin := 0; spin < lingerSpins && j.helping.Load() > 0; spin++ { //nolint:revive // waiting is the work
	}
	j.busy.Lock()
	running.Add(-1)
	failure := j.failure.Swap(nil)
	j.body = nil
	j.release()
	if failure != nil {
		failure.raise()
	}
}
