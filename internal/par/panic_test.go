package par

import (
	"io"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func recovered(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func TestPanicsKeepTheirClass(t *testing.T) {
	const tasks, failing = 8, 5
	for name, spread := range map[string]func(body func(worker, task int)){
		"Run":    func(body func(int, int)) { Run(tasks, 3, body) },
		"nested": func(body func(int, int)) { Run(2, 2, func(int, int) { Run(tasks, 3, body) }) },
		"Ordered": func(body func(int, int)) {
			_ = Ordered(tasks, 3, body, func(_, task int) error {
				assert.Less(t, task, failing)
				return nil
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			value := recovered(func() { spread(func(_, task int) { _ = 1 / (task - failing) }) })
			require.Implements(t, (*runtime.Error)(nil), value)
			assert.ErrorContains(t, value.(error), "divide by zero\n\nin a worker")

			value = recovered(func() {
				spread(func(_, task int) {
					if task == failing {
						panic(io.ErrClosedPipe)
					}
				})
			})
			assert.NotImplements(t, (*runtime.Error)(nil), value)
			assert.ErrorIs(t, value.(error), io.ErrClosedPipe)
		})
	}
}
