package checkpoint

import (
	"container/heap"
	"math"
)

// turn is an object that waits for its place. Those of low rank go first.
//
// A reference to an object lies in those alone that end after it in the file. So objects
// are ranked by falling end, and each has all its offers when its turn comes.
type turn struct {
	rank   int
	object *object
}

const (
	// early is the rank of ordinary objects that only wait for the lists beside them.
	early = math.MinInt
	// late is the lowest rank of the objects that need others placed: what lies in a host,
	// and maps whose keys are pointers.
	late = 0
)

// queue is a heap of turns.
type queue []turn

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].rank < q[j].rank }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(t any)        { *q = push(*q, t.(turn)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last.object
}

// wait puts an object off: a leaf until the end, and any other until its turn.
func (l *loader) wait(o *object, rank int) *object {
	if o.isLeaf() {
		l.leaves = push(l.leaves, o)
	} else {
		l.reached = push(l.reached, turn{rank, o})
	}
	return o
}

// placeWaiting places and loads the objects that hold pointers, which may reach more.
func (l *loader) placeWaiting() {
	waiting := queue(l.reached)
	heap.Init(&waiting)
	for len(waiting) > 0 && l.Err == nil {
		o := heap.Pop(&waiting).(*object)
		l.reached = nil
		if len(l.commits) > 0 {
			l.earlier, l.commits = push(l.earlier, l.commits), nil
		}
		l.Position = o.body
		if o.piece != nil {
			l.settleMember(o)
		} else {
			l.settle(o, o.references)
		}
		l.blame(o.start)
		for _, t := range l.reached {
			heap.Push(&waiting, t)
		}
	}
}
