package workload

import "github.com/strided/strided"

type grid = *strided.View[float64]

// Side is the extent of each axis in the rank-3 stencil. It is a variable so that
// the hand-indexed loops cannot fold it.
var Side = 50

// Indexing is stencils of 2·rank+1 points, on one thread.
func Indexing() []Job {
	job := func(name string, target float64, rank, n int, ours func(dst, src grid, n int), flat func(dst, src []float64, n int)) Job {
		return Job{name, "hand-indexed slice", target, func(string) Pair {
			extents := []int{n, n, n, n, n, n}[:rank]
			dst, src := Random[float64](strided.Right, extents...), Random[float64](strided.Right, extents...)
			to, from := data(dst), data(src)
			return Pair{Ours: func() { ours(dst, src, n) }, Baseline: func() { flat(to, from, n) }, Bytes: size(dst)}
		}}
	}
	return []Job{
		job("op=At/rank=3", 1.5, 3, Side, at3, flat3),
		job("op=At3/rank=3", 1.25, 3, Side, numbered3, flat3),
		job("op=Row/rank=3", 0.7, 3, Side, rows3, flat3),
		job("op=At/rank=3/generic", 1.5, 3, Side, generic3[float64], flat3),
		job("op=At/rank=1", 1.5, 1, 125000, at1, flat1),
		job("op=At1/rank=1", 1.25, 1, 125000, numbered1, flat1),
		job("op=At/rank=2", 1.5, 2, 354, at2, flat2),
		job("op=At2/rank=2", 1.25, 2, 354, numbered2, flat2),
		job("op=At/rank=4", 1.5, 4, 19, at4, flat4),
		job("op=At4/rank=4", 1.25, 4, 19, numbered4, flat4),
		job("op=At/rank=6", 0, 6, 8, at6, flat6),
		job("op=At6/rank=6", 0, 6, 8, numbered6, flat6),
	}
}

func flat1(d, s []float64, n int) {
	for i := 1; i < n-1; i++ {
		d[i] = 0.4*s[i] + 0.1*(s[i-1]+s[i+1])
	}
}

func at1(d, s grid, n int) {
	for i := 1; i < n-1; i++ {
		d.Set(0.4*s.At(i)+0.1*(s.At(i-1)+s.At(i+1)), i)
	}
}

func numbered1(d, s grid, n int) {
	for i := 1; i < n-1; i++ {
		strided.Set1(d, 0.4*strided.At1(s, i)+0.1*(strided.At1(s, i-1)+strided.At1(s, i+1)), i)
	}
}

func flat2(d, s []float64, n int) {
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			d[i*n+j] = 0.4*s[i*n+j] + 0.1*(s[(i-1)*n+j]+s[(i+1)*n+j]+s[i*n+j-1]+s[i*n+j+1])
		}
	}
}

func at2(d, s grid, n int) {
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			d.Set(0.4*s.At(i, j)+0.1*(s.At(i-1, j)+s.At(i+1, j)+s.At(i, j-1)+s.At(i, j+1)), i, j)
		}
	}
}

func numbered2(d, s grid, n int) {
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			around := strided.At2(s, i-1, j) + strided.At2(s, i+1, j) + strided.At2(s, i, j-1) + strided.At2(s, i, j+1)
			strided.Set2(d, 0.4*strided.At2(s, i, j)+0.1*around, i, j)
		}
	}
}

func flat3(d, s []float64, n int) {
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			for k := 1; k < n-1; k++ {
				d[(i*n+j)*n+k] = 0.4*s[(i*n+j)*n+k] + 0.1*(s[((i-1)*n+j)*n+k]+s[((i+1)*n+j)*n+k]+
					s[(i*n+j-1)*n+k]+s[(i*n+j+1)*n+k]+s[(i*n+j)*n+k-1]+s[(i*n+j)*n+k+1])
			}
		}
	}
}

func at3(d, s grid, n int) {
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			for k := 1; k < n-1; k++ {
				d.Set(0.4*s.At(i, j, k)+0.1*(s.At(i-1, j, k)+s.At(i+1, j, k)+
					s.At(i, j-1, k)+s.At(i, j+1, k)+s.At(i, j, k-1)+s.At(i, j, k+1)), i, j, k)
			}
		}
	}
}

func generic3[T ~float32 | ~float64](d, s *strided.View[T], n int) {
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			for k := 1; k < n-1; k++ {
				d.Set(0.4*s.At(i, j, k)+0.1*(s.At(i-1, j, k)+s.At(i+1, j, k)+
					s.At(i, j-1, k)+s.At(i, j+1, k)+s.At(i, j, k-1)+s.At(i, j, k+1)), i, j, k)
			}
		}
	}
}

func numbered3(d, s grid, n int) {
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			for k := 1; k < n-1; k++ {
				strided.Set3(d, 0.4*strided.At3(s, i, j, k)+0.1*(strided.At3(s, i-1, j, k)+strided.At3(s, i+1, j, k)+
					strided.At3(s, i, j-1, k)+strided.At3(s, i, j+1, k)+strided.At3(s, i, j, k-1)+strided.At3(s, i, j, k+1)), i, j, k)
			}
		}
	}
}

func rows3(d, s grid, n int) {
	for i := 1; i < n-1; i++ {
		for j := 1; j < n-1; j++ {
			out, here := d.Row(i, j), s.Row(i, j)
			north, south, west, east := s.Row(i-1, j), s.Row(i+1, j), s.Row(i, j-1), s.Row(i, j+1)
			for k := 1; k < n-1; k++ {
				out[k] = 0.4*here[k] + 0.1*(north[k]+south[k]+west[k]+east[k]+here[k-1]+here[k+1])
			}
		}
	}
}

func flat4(d, s []float64, n int) {
	for h := 1; h < n-1; h++ {
		for i := 1; i < n-1; i++ {
			for j := 1; j < n-1; j++ {
				for k := 1; k < n-1; k++ {
					d[((h*n+i)*n+j)*n+k] = 0.4*s[((h*n+i)*n+j)*n+k] + 0.1*(s[(((h-1)*n+i)*n+j)*n+k]+s[(((h+1)*n+i)*n+j)*n+k]+
						s[((h*n+i-1)*n+j)*n+k]+s[((h*n+i+1)*n+j)*n+k]+s[((h*n+i)*n+j-1)*n+k]+s[((h*n+i)*n+j+1)*n+k]+
						s[((h*n+i)*n+j)*n+k-1]+s[((h*n+i)*n+j)*n+k+1])
				}
			}
		}
	}
}

func at4(d, s grid, n int) {
	for h := 1; h < n-1; h++ {
		for i := 1; i < n-1; i++ {
			for j := 1; j < n-1; j++ {
				for k := 1; k < n-1; k++ {
					d.Set(0.4*s.At(h, i, j, k)+0.1*(s.At(h-1, i, j, k)+s.At(h+1, i, j, k)+s.At(h, i-1, j, k)+s.At(h, i+1, j, k)+
						s.At(h, i, j-1, k)+s.At(h, i, j+1, k)+s.At(h, i, j, k-1)+s.At(h, i, j, k+1)), h, i, j, k)
				}
			}
		}
	}
}

func numbered4(d, s grid, n int) {
	for h := 1; h < n-1; h++ {
		for i := 1; i < n-1; i++ {
			for j := 1; j < n-1; j++ {
				for k := 1; k < n-1; k++ {
					strided.Set4(d, 0.4*strided.At4(s, h, i, j, k)+0.1*(strided.At4(s, h-1, i, j, k)+strided.At4(s, h+1, i, j, k)+
						strided.At4(s, h, i-1, j, k)+strided.At4(s, h, i+1, j, k)+strided.At4(s, h, i, j-1, k)+strided.At4(s, h, i, j+1, k)+
						strided.At4(s, h, i, j, k-1)+strided.At4(s, h, i, j, k+1)), h, i, j, k)
				}
			}
		}
	}
}

// At rank 6 the stencil has three points, and three loops visit every index.

func flat6(d, s []float64, n int) {
	for p := range n * n * n * n {
		f, g, h, i := p>>9, p>>6&7, p>>3&7, p&7
		for j := range n {
			for k := 1; k < n-1; k++ {
				d[((((f*n+g)*n+h)*n+i)*n+j)*n+k] = 0.4*s[((((f*n+g)*n+h)*n+i)*n+j)*n+k] +
					0.1*(s[((((f*n+g)*n+h)*n+i)*n+j)*n+k-1]+s[((((f*n+g)*n+h)*n+i)*n+j)*n+k+1])
			}
		}
	}
}

func at6(d, s grid, n int) {
	for p := range n * n * n * n {
		f, g, h, i := p>>9, p>>6&7, p>>3&7, p&7
		for j := range n {
			for k := 1; k < n-1; k++ {
				d.Set(0.4*s.At(f, g, h, i, j, k)+0.1*(s.At(f, g, h, i, j, k-1)+s.At(f, g, h, i, j, k+1)), f, g, h, i, j, k)
			}
		}
	}
}

func numbered6(d, s grid, n int) {
	for p := range n * n * n * n {
		f, g, h, i := p>>9, p>>6&7, p>>3&7, p&7
		for j := range n {
			for k := 1; k < n-1; k++ {
				strided.Set6(d, 0.4*strided.At6(s, f, g, h, i, j, k)+
					0.1*(strided.At6(s, f, g, h, i, j, k-1)+strided.At6(s, f, g, h, i, j, k+1)), f, g, h, i, j, k)
			}
		}
	}
}
