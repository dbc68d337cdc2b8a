package checkpoint

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// background runs one task at a time, and keeps its result for whoever waits next.
type background struct {
	result chan error // nil if there is none to wait for
}

// start must follow a wait. The task's error, or one for its panic, goes through explain.
func (b *background) start(task func() error, explain func(error) error) {
	result := make(chan error, 1)
	b.result = result
	go func() {
		err := errors.New("runtime.Goexit was called") // unless the task returns or panics
		defer func() {
			if value := recover(); value != nil {
				err = panicError(value)
			}
			result <- explain(err)
		}()
		err = task()
	}()
}

func panicError(value any) error {
	if err, ok := value.(error); ok {
		return fmt.Errorf("panic: %w\n\n%s", err, debug.Stack())
	}
	return fmt.Errorf("panic: %v\n\n%s", value, debug.Stack())
}

func (b *background) wait() error {
	if b.result == nil {
		return nil
	}
	err := <-b.result
	b.result = nil
	return err
}
