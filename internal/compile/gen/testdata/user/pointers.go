package user

import "sync"

type solver struct {
	sync.Mutex
	u, v    *V
	weights [3]float64
	column  [side]float64
}

type options struct{ gain float64 }

//strided:compile
func (s *solver) weigh(o, absent *options) {
	for i := range s.u.Extent(0) {
		if absent == nil {
			s.u.Set(o.gain*s.weights[i%3]*s.v.At(i, 1), i, 0)
		}
	}
}

//strided:compile
func onStack(u, v *V) float64 {
	s := solver{u: u, v: v, weights: [3]float64{1, 2, 4}}
	s.weigh(&options{2}, nil)
	return 0
}

// throughPointers has loops in which a pointer to a copy cannot stand for a pointer.
//
//strided:compile
func throughPointers(u, v *V) float64 {
	s := &solver{u: u}
	same := s
	for i := range side {
		s.column[i] = v.At(i, 2)
	}
	for i := range side {
		if s == same {
			u.Set(s.column[i], i, 0)
		}
	}
	return s.column[1]
}
