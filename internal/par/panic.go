package par

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// Panic is a worker's panic, carried to the goroutine that started the work.
type Panic struct {
	value any // nil if the worker called runtime.Goexit
	stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("%v\n\nin a worker: %s", p.value, p.stack) }

// Unwrap returns the panic's value if that is an error.
func (p *Panic) Unwrap() error {
	err, _ := p.value.(error)
	return err
}

// runtimePanic is a Panic that is a runtime.Error, as its value is.
type runtimePanic struct{ *Panic }

func (runtimePanic) RuntimeError() {}

// capture records what recover returned in a worker that did not return.
func capture(value any) *Panic {
	switch nested := value.(type) {
	case *Panic:
		return nested
	case runtimePanic:
		return nested.Panic
	}
	return &Panic{value, debug.Stack()}
}

// raise ends the calling goroutine as the worker ended.
func (p *Panic) raise() {
	switch p.value.(type) {
	case nil:
		runtime.Goexit()
	case runtime.Error:
		panic(runtimePanic{p})
	}
	panic(p)
}
