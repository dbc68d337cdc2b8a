package checkpoint_test

import (
	"errors"
	"io"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

func TestPanicInTheBackgroundIsReported(t *testing.T) {
	for want, interrupt := range map[string]func(){
		"no bar": func() { panic("no bar") },
		"EOF":    func() { panic(io.EOF) },
		"Goexit": runtime.Goexit,
	} {
		dir := t.TempDir()
		var calm bool
		s := model.Must(checkpoint.OpenSeries(dir, 1, checkpoint.Progress(func(int64, int64) {
			if !calm {
				interrupt()
			}
		})))
		require.NoError(t, s.SaveAsync(1, newPair(1, twoBlocks)))
		_, err := s.Steps()
		require.ErrorContains(t, err, want)
		assert.Equal(t, []string{".lock"}, namesIn(dir))
		calm = true
		require.NoError(t, s.Save(2, newPair(2, 4)))
		require.NoError(t, s.Close())
	}
}

func TestProgressCallsItsSeries(t *testing.T) {
	var s *checkpoint.Series
	calls := 0
	s = model.Must(checkpoint.OpenSeries(t.TempDir(), 0, checkpoint.Progress(func(int64, int64) {
		calls++
		_, err := s.Steps()
		assert.NoError(t, err)
		_, err = s.Latest(new(pair))
		for _, err := range []error{err, s.Save(9, 9), s.SaveAsync(9, 9), s.Load(1, new(pair)), s.Rewind(1), s.Close()} {
			assert.ErrorContains(t, err, "Progress may call no method")
		}
	})))
	state := newPair(1, 4*twoBlocks)
	for _, operation := range []func() error{
		func() error { return s.Save(1, state) },
		func() error { return s.Load(1, state) },
		func() error { _, err := s.Latest(state); return err },
		func() error { return errors.Join(s.SaveAsync(2, state), s.Close()) },
	} {
		calls = 0
		require.NoError(t, operation())
		assert.Positive(t, calls)
	}
}

func TestOtherGoroutinesWaitWhileProgressRuns(t *testing.T) {
	entered, leave := make(chan struct{}), make(chan struct{})
	var first sync.Once
	s := model.Must(checkpoint.OpenSeries(t.TempDir(), 0, checkpoint.Progress(func(int64, int64) {
		first.Do(func() {
			close(entered)
			<-leave
		})
	})))
	require.NoError(t, s.SaveAsync(1, newPair(1, 4)))
	<-entered
	time.AfterFunc(10*time.Millisecond, func() { close(leave) })
	var callers sync.WaitGroup
	callers.Go(func() { assert.Contains(t, model.Must(s.Steps()), 1) })
	require.NoError(t, s.Save(2, newPair(2, 4)))
	callers.Wait()
	require.NoError(t, s.Close())
}

func TestCloseFreesTheCopyOfTheState(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const bytes = 16 << 20
	s, _ := seriesOf(t, 1)
	require.NoError(t, s.SaveAsync(1, make([]byte, bytes)))
	model.Must(s.Steps())
	before := heap()
	require.NoError(t, s.Close())
	assert.Greater(t, before-heap(), int64(bytes/2))
}
