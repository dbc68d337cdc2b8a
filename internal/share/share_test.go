package share_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/strided/strided"
	"github.com/strided/strided/internal/mem"
	"github.com/strided/strided/internal/model"
	"github.com/strided/strided/internal/share"
)

func TestMain(m *testing.M) { model.Main(m) }

type view = *strided.View[int32]

// derived returns a random part of a view, and may turn it or repeat it.
func derived(random *rand.Rand, v view) view {
	for axis := range v.Rank() {
		from := random.IntN(v.Extent(axis))
		to := from + 1 + random.IntN(v.Extent(axis)-from)
		if random.IntN(3) > 0 {
			v = v.SliceAxis(axis, strided.Range(from, to).Step(1+random.IntN(3)/2))
		}
		if random.IntN(5) == 0 {
			v = v.Flip(axis)
		}
	}
	if random.IntN(9) == 0 {
		return v.InsertAxis(0, 2)
	}
	return v.Permute(random.Perm(v.Rank())...)
}

// family returns views of one piece of memory in several shapes. Each cell holds its own number.
func family(t *rapid.T) (views []view) {
	random := model.Random(t)
	cells := model.Counting[int32](strided.Right, 360).Row()
	shapes := [][]int{{360}, {18, 20}, {18, 20}, {6, 3, 20}, {5, 8, 9}}
	for range 1 + random.IntN(12) {
		whole := model.Must(strided.Wrap(cells, strided.Right, shapes[random.IntN(len(shapes))]...))
		views = append(views, derived(random, whole))
	}
	return views
}

// find returns the sets of regions that overlap, by their places in the list.
func find(regions []share.Region) [][]int {
	places := make([]int, len(regions))
	for i := range places {
		places[i] = i
	}
	regionOf := func(i int) share.Region { return regions[i] }
	return share.Overlapping(share.Suspects(places, regionOf), regionOf, nil)
}

func TestFindAgreesWithComparingCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		views := family(t)
		regions, label := make([]share.Region, len(views)), make([]int, len(views))
		for i, v := range views {
			regions[i], label[i] = share.View(mem.DescOf(v)), i
			cells := model.List(v)
			for j := range i {
				if slices.ContainsFunc(model.List(views[j]), func(cell int32) bool { return slices.Contains(cells, cell) }) {
					from, to := label[j], label[i]
					for k := range i {
						if label[k] == from {
							label[k] = to
						}
					}
				}
			}
		}
		want := map[int][]int{}
		for i, l := range label {
			want[l] = append(want[l], i)
		}
		maps.DeleteFunc(want, func(_ int, set []int) bool { return len(set) < 2 })
		got := find(regions)
		for _, set := range got {
			require.True(t, slices.IsSortedFunc(set, func(a, b int) int { return int(regions[a].Start - regions[b].Start) }))
			slices.Sort(set)
		}
		require.ElementsMatch(t, slices.Collect(maps.Values(want)), got)
	})
}

func TestFindHasNoLimit(t *testing.T) {
	const side = 30
	cube := strided.New[int32](strided.Right, 2*side, 2*side, 2*side)
	var regions []share.Region
	for index := range strided.New[byte](strided.Right, side, side, side).All() {
		pick := func(axis int) strided.Selector { return strided.Range(2*index[axis], 2*index[axis]+2) }
		regions = append(regions, share.View(mem.DescOf(cube.Slice(pick(0), pick(1), pick(2)))))
	}
	assert.Empty(t, find(regions))

	line := cube.Slice(strided.Index(5), strided.Index(7))
	sets := find(append(regions, share.View(mem.DescOf(line))))
	require.Len(t, sets, 1)
	assert.Len(t, sets[0], side+1)
}

func drawRegions(t *rapid.T) []share.Region {
	random := model.Random(t)
	regions := make([]share.Region, 1+random.IntN(30))
	for i := range regions {
		longest := []int{3, 200, 6000, 100_000}[random.IntN(7)/2]
		regions[i] = share.Region{Start: uintptr(random.IntN(1 << (8 + 2*random.IntN(7)))), Size: 1 + random.IntN(longest)}
	}
	return regions
}

func meets(r share.Region) func(share.Region) bool {
	return func(other share.Region) bool {
		return r.Start < other.Start+uintptr(other.Size) && other.Start < r.Start+uintptr(r.Size)
	}
}

func TestMarksAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var marks share.Marks
		regions := drawRegions(t)
		for i, r := range regions {
			want := slices.ContainsFunc(regions[:i], meets(r))
			require.Equal(t, want, marks.Touches(r))
			require.Equal(t, want, marks.Add(r))
		}
	})
}

func TestCensusSuspectsAllThatOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var census share.Census
		regions := drawRegions(t)
		for _, r := range regions {
			census.Add(r)
		}
		for i, r := range regions {
			overlaps := slices.ContainsFunc(slices.Delete(slices.Clone(regions), i, i+1), meets(r))
			require.Equal(t, overlaps || r.Size > 4096, census.Suspects(r))
		}
		for _, r := range drawRegions(t) {
			require.Equal(t, slices.ContainsFunc(regions, meets(r)), census.Meets(r))
		}
	})
}

func TestExcerptsHaveTheirElements(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		views := family(t)
		arrays := make([]*mem.Desc, len(views))
		for i, v := range views {
			arrays[i] = mem.DescOf(v)
		}
		excerpts, pools := share.Excerpts(arrays)
		for _, pool := range pools {
			views = append(views, strided.Of(unsafe.Slice((*int32)(pool.Origin), pool.Len)))
		}
		for _, e := range excerpts {
			require.False(t, slices.ContainsFunc(excerpts, func(other share.Excerpt) bool { return other.Array == e.Host }))
			host, axes := views[e.Host], []int(nil)
			order := mem.DescOf(host).Order()
			for _, axis := range order[:host.Rank()] {
				axes = append(axes, int(axis))
			}
			stored := model.List(host.Permute(axes...))
			for index, want := range views[e.Array].All() {
				at := e.First
				for axis, i := range index {
					at += i * e.Steps[axis]
				}
				require.Equal(t, want, stored[at])
			}
		}
	})
}

func TestWhatOverlapsIsStoredOnce(t *testing.T) {
	cells := make([]int32, 100)
	padded := strided.New[int32](strided.Right.Padded(64), 9, 9)
	for title, c := range map[string]struct {
		views           []view
		excerpts, pools int
	}{
		"prefixes":            {[]view{strided.Of(cells[:10]), strided.Of(cells), strided.Of(cells[:50])}, 2, 0},
		"windows":             {[]view{strided.Of(cells[:90]), strided.Of(cells[5:95]), strided.Of(cells[10:])}, 3, 1},
		"neighbours":          {[]view{strided.Of(cells[:51]), strided.Of(cells[50:])}, 0, 0},
		"parts of a padded":   {[]view{padded.Slice(strided.Index(2)), padded, padded.Slice(strided.Trim(1, 1), strided.Trim(1, 1))}, 2, 0},
		"across a grid's row": {[]view{model.Must(strided.Wrap(cells, strided.Left, 10, 10)), strided.Of(cells[5:25])}, 1, 0},
	} {
		var arrays []*mem.Desc
		for _, v := range c.views {
			arrays = append(arrays, mem.DescOf(v))
		}
		excerpts, pools := share.Excerpts(arrays)
		assert.Len(t, excerpts, c.excerpts, title)
		assert.Len(t, pools, c.pools, title)
	}
}

// membersOf describes views as members without memory.
func membersOf(views ...view) (members []*share.Member) {
	lowest := ^uintptr(0)
	for _, v := range views {
		lowest = min(lowest, uintptr(mem.DescOf(v).Lowest()))
	}
	for _, v := range views {
		saved := *mem.DescOf(v)
		offset := int(uintptr(saved.Lowest()) - lowest)
		saved.Origin = nil
		members = append(members, &share.Member{Offset: offset, Elem: saved.Elem, Saved: &saved})
	}
	return members
}

func viewOf(m *share.Member) view {
	v := new(strided.View[int32])
	*mem.DescOf(v) = *m.View
	return v
}

// requireSameOverlap fills each member as its original, and then finds that none has
// spoilt another, and that they take as many cells as the originals did.
func requireSameOverlap(t *rapid.T, originals []view, members []*share.Member) {
	addresses := map[int32]*int32{}
	for i, m := range members {
		for index, cell := range originals[i].All() {
			address := viewOf(m).Ptr(index...)
			if addresses[cell] == nil {
				addresses[cell] = address
			}
			require.Same(t, addresses[cell], address)
			*address = cell
		}
	}
	for i, m := range members {
		require.Equal(t, model.List(originals[i]), model.List(viewOf(m)))
	}
}

func TestMembersOverlapAgainInASlab(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		views := family(t)
		members := membersOf(views...)
		slabs := share.Slabs(members)
		slab := slabs[len(slabs)-1]
		slab.Allocate()
		_, misfit := share.Arrange(append(members, slab))
		require.Nil(t, misfit)
		requireSameOverlap(t, views, members)
	})
}

func TestMembersFollowAHostToAnotherLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random, extents := model.Random(t), rapid.SliceOfN(rapid.IntRange(1, 6), 1, 3).Draw(t, "extents")
		whole := model.Counting[int32](strided.Left.Padded(32), extents...)
		views := []view{derived(random, whole), whole, derived(random, whole)}
		members := membersOf(views...)
		members[1].View = mem.DescOf(model.Draw(t, extents, true, model.Bits[int32]).View)
		members[1].Fixed = true
		_, misfit := share.Arrange(members)
		require.Nil(t, misfit)
		requireSameOverlap(t, views, members)
	})
}

func TestMembersThatCannotBePlaced(t *testing.T) {
	whole := strided.New[int32](strided.Right, 4, 4)
	turned := mem.DescOf(strided.New[int32](strided.Left, 4, 4))
	members := membersOf(whole, whole.Slice(strided.Index(1)))
	members[0].View, members[0].Fixed = turned, true

	members[1].View, members[1].Fixed = mem.DescOf(strided.New[int32](strided.Right, 4)), true
	first, misfit := share.Arrange(members)
	assert.True(t, first == members[0] && misfit == members[1], "a fixed one lies elsewhere")

	row := &share.Member{Offset: 16, Elem: turned.Elem, Len: 4}
	_, misfit = share.Arrange([]*share.Member{members[0], row})
	assert.Same(t, row, misfit, "a run would have gaps")

	words := make([]string, 2)
	host := &share.Member{Elem: mem.TypeFor[string](), Len: 2, Start: mem.Start(words)}
	number := &share.Member{Elem: mem.TypeFor[uintptr](), Len: 1}
	_, misfit = share.Arrange([]*share.Member{host, number})
	assert.Same(t, number, misfit, "a number would lie over a pointer")
}
