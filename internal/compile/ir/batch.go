package ir

import "reflect"

// batch hands out zeroed values, which it allocates many at a time.
type batch[T any] struct {
	room []T
	used int
}

// batchBytes and the runtime's header of 8 bytes fill a size class, which all batches then share.
const batchBytes = 8192 - 8

func (b *batch[T]) take(n int) []T {
	if b.used+n > len(b.room) {
		b.room = make([]T, max(n, batchBytes/int(reflect.TypeFor[T]().Size())))
		b.used = 0
	}
	b.used += n
	return b.room[b.used-n : b.used : b.used]
}
