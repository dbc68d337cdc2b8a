package par

import "sync/atomic"

// Waking a thread takes longer than a whole step of a small simulation. So a
// helper that has finished spins for some tens of microseconds, in case another
// job follows, and only then exits. No goroutine outlives that.
const lingerSpins = 100_000

var (
	running atomic.Int32 // calls of Run
	waiting job          // in a mailbox: a helper is watching it

	mailboxes [64]struct {
		atomic.Pointer[job]
		_ [56]byte // a cache line each
	}
)

// enlist has a helper join j as the given worker.
func enlist(j *job, worker int) {
	if worker < len(mailboxes) && mailboxes[worker].CompareAndSwap(&waiting, j) {
		return
	}
	go func() {
		for ; j != nil; j = linger(worker) {
			j.help(worker)
		}
	}()
}

// linger returns the next job for a worker, or nil if none comes soon. With
// several calls running the threads have better things to do than to spin.
func linger(worker int) *job {
	if worker >= len(mailboxes) || running.Load() > 1 || !mailboxes[worker].CompareAndSwap(nil, &waiting) {
		return nil
	}
	box := &mailboxes[worker]
	for spin := 0; spin < lingerSpins && box.Load() == &waiting; spin++ { //nolint:revive // waiting is the work
	}
	if j := box.Swap(nil); j != &waiting {
		return j
	}
	return nil
}
