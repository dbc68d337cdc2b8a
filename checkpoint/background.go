package checkpoint

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
)

// background runs one task at a time, and keeps its result for whoever waits next.
type background struct {
	mu     sync.Mutex
	result chan error // nil if there is none to wait for
}

// start must follow a wait. The task's error, or one for its panic, goes through explain.
func (b *background) start(task func() error, explain func(error) error) {
	result := make(chan error, 1)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.result = result
	go func() {
		returned := false
		defer func() {
			if !returned {
				result <- explain(interruption(recover()))
			}
		}()
		result <- explain(task())
		returned = true
	}()
}

func interruption(recovered any) error {
	switch value := recovered.(type) {
	case nil:
		return errors.New("runtime.Goexit was called")
	case error:
		return fmt.Errorf("panic: %w\n\n%s", value, debug.Stack())
	}
	return fmt.Errorf("panic: %v\n\n%s", recovered, debug.Stack())
}

func (b *background) wait() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.result == nil {
		return nil
	}
	err := <-b.result
	b.result = nil
	return err
}
