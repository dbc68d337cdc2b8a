package checkpoint_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
	"github.com/strided/strided/internal/model"
)

func TestThePythonReaderInTheDocs(t *testing.T) {
	type point struct {
		Tag int8
		At  [2]float64
	}
	large, path := counting(right, 70, 50, 60).Permute(2, 0, 1).Flip(1), tempPath(t)
	require.NoError(t, checkpoint.Save(path, struct {
		Run          *simulation
		Large, Again grid
		Empty        grid
		Zero         strided.View[int]
		Points       []point
		ByKey        map[key]struct{}
	}{newSimulation(6), large, large, counting(left, 3, 0), strided.View[int]{}, []point{{-1, [2]float64{2, 3}}}, map[key]struct{}{{1, "a"}: {}}}))

	reader := regexp.MustCompile("(?s)```python\n(.*?)```").FindSubmatch(model.Must(os.ReadFile("../docs/format.md")))[1]
	model.Python(t, filepath.Dir(path), string(reader)+`
state = load("run.ckpt")
run = state["Run"]
assert np.array_equal(state["Large"], np.arange(210000.).reshape(70, 50, 60).transpose(2, 0, 1)[:, ::-1])
assert state["Again"] is state["Large"] and state["Empty"].shape == (3, 0) and state["Zero"] is None
assert state["Points"]["Tag"] == -1 and state["Points"]["At"].tolist() == [[2, 3]] and len(state["ByKey"]) == 1
assert run["Cells"].tolist() == [[0, 1], [2, 3], [4, 5]] and run["Cells"].flags.f_contiguous
assert run["Pairs"].tolist() == [[1, -6]] and run["Log"].shape == (6,) and run["Table"][99] == 6 and run["Fields"]["a.b"] == 0
assert (run["Base"]["Step"], run["phase"], run["flag"], run["Tags"], run["None"], run["old"]) == (6, 6+1j, True, ["", "6"], None, 6)

data = bytearray(open("run.ckpt", "rb").read())
data[len(data) // 2] ^= 1
open("bad.ckpt", "wb").write(data)
try:
    load("bad.ckpt")
    raise SystemExit("the damage went unnoticed")
except ValueError:
    pass
`)
}
