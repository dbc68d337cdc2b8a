package memlimit

import (
	"math"
	"os"
	"testing"
	"time"

	system "github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/stretchr/testify/assert"
)

func failing(err error) system.Provider {
	return func() (uint64, error) { return 0, err }
}

func TestTheLesserLimitCounts(t *testing.T) {
	for name, c := range map[string]struct {
		machine, cgroup system.Provider
		want            int64
	}{
		"a small cgroup":       {system.Limit(900), system.Limit(200), 200},
		"a large cgroup":       {system.Limit(900), system.Limit(math.MaxUint64), 900},
		"no limit":             {system.Limit(900), failing(system.ErrNoLimit), 900},
		"an unreadable cgroup": {system.Limit(900), failing(os.ErrPermission), 900},
		"nothing known":        {failing(system.ErrNoLimit), failing(system.ErrCgroupsNotSupported), math.MaxInt},
	} {
		l := limits{machine: c.machine, cgroup: c.cgroup}
		assert.Equal(t, c.want, l.at(time.Unix(0, 0)), name)
	}
}

func TestAnAnswerServesForASecond(t *testing.T) {
	asked := uint64(0)
	l := limits{machine: system.Limit(900), cgroup: func() (uint64, error) {
		asked++
		return asked, nil
	}}
	start := time.Unix(0, 0)
	assert.Equal(t, int64(1), l.at(start))
	assert.Equal(t, int64(1), l.at(start.Add(time.Second/2)))
	assert.Equal(t, int64(2), l.at(start.Add(2*time.Second)))
}

func TestPretend(t *testing.T) {
	before := Bytes()
	restore := Pretend(200)
	assert.Equal(t, int64(200), Bytes())
	restore()
	assert.Equal(t, before, Bytes())
}
