package par

import (
	"sync"
	"sync/atomic"
)

// Each is Run for tasks that can fail. After an error no further task begins,
// and the error of the earliest task that failed is returned.
func Each(tasks, workers int, body func(worker, task int) error) error {
	if tasks <= 1 || workers <= 1 {
		for task := range tasks {
			if err := body(0, task); err != nil {
				return err
			}
		}
		return nil
	}
	var (
		failed   atomic.Bool
		mu       sync.Mutex
		first    error
		earliest = tasks
	)
	Run(tasks, workers, func(worker, task int) {
		if failed.Load() {
			return
		}
		if err := body(worker, task); err != nil {
			failed.Store(true)
			mu.Lock()
			defer mu.Unlock()
			if task < earliest {
				first, earliest = err, task
			}
		}
	})
	return first
}

// Ordered prepares tasks on other goroutines, at most slots of them ahead, and
// emits them in order on the caller's. A task owns its slot from the start of
// prepare to the end of emit. Ordered stops at the first error, and passes on
// a panic as Run does.
func Ordered(tasks, slots int, prepare func(slot, task int), emit func(slot, task int) error) error {
	if slots = min(slots, tasks); slots <= 1 {
		return Each(tasks, 1, func(_, task int) error {
			prepare(0, task)
			return emit(0, task)
		})
	}
	var helpers sync.WaitGroup
	defer helpers.Wait()
	stop := make(chan struct{})
	defer close(stop)

	// The two ends of a slot meet twice on its channel: to hand it over, and back.
	turns := make([]chan struct{}, slots)
	failures := make([]*Panic, slots) // set before a slot's channel is closed
	for slot := range turns {
		turns[slot] = make(chan struct{})
		helpers.Go(func() {
			defer func() {
				if value := recover(); value != nil {
					failures[slot] = capture(value)
					close(turns[slot])
				}
			}()
			for task := slot; task < tasks; task += slots {
				prepare(slot, task)
				for range 2 {
					select {
					case turns[slot] <- struct{}{}:
					case <-stop:
						return
					}
				}
			}
		})
	}
	for task := range tasks {
		slot := task % slots
		if _, prepared := <-turns[slot]; !prepared {
			failures[slot].raise()
		}
		if err := emit(slot, task); err != nil {
			return err
		}
		<-turns[slot]
	}
	return nil
}
