// Package units has constants and types for the loops of another package.
package units

const (
	Third         = 1.0 / 3
	Tiny  float32 = 1e-30
	Count         = 3
	Huge          = 1 << 60
)

type (
	Real   = float64
	Metres float64
	Point  struct{ X, Y float64 }
	Cell   struct {
		id   int8
		Heat float64
	}
)

var Weights = [3]float64{1, 2, 3}
