package checkpoint_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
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
	words := strings.Split(strings.Repeat("abc", 20), "")
	require.NoError(t, checkpoint.Save(path, struct {
		Run          *simulation
		Large, Again grid
		Empty        grid
		Zero         strided.View[int]
		Points       []point
		ByKey        map[key]struct{}
		Inner        grid
		Words        [][]string
		Kinds        *kinds
	}{newSimulation(6), large, large, counting(left, 3, 0), strided.View[int]{}, []point{{-1, [2]float64{2, 3}}}, map[key]struct{}{{1, "a"}: {}},
		large.Slice(inner, inner).Flip(0), [][]string{words[1:], words}, newKinds(1)}))
	for _, name := range []string{"plain.ckpt", "kinds.ckpt"} {
		require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(path), name), model.Must(os.ReadFile("testdata/v1/"+name)), 0o600))
	}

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
assert np.array_equal(state["Inner"], state["Large"][1:-1, 1:-1][::-1])
assert ["".join(words) for words in state["Words"]] == [("abc" * 20)[1:], "abc" * 20] and state["Kinds"]["End"] == "EOF"

old = load("plain.ckpt")
assert old["Step"] == -3 and np.array_equal(old["Interior"], old["Grid"][1:-1, 1:-1]) and old["Fields"]["a"].tolist() == [1.5]
for kinds in (load("kinds.ckpt"), state["Kinds"]):
    assert [w[0] for w in kinds["Windows"]] == [0, 2, 4] and kinds["Windows"][2][-1] == 49 and kinds["Options"] == {"dt": 0.5}
    assert kinds["Chosen"]["Name"] == "c" and kinds["Some"][1]["U"].tolist() == [3] and len(kinds["Noon"]) == 15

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
