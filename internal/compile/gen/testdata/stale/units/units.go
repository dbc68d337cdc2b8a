package units

const (
	G     = 9.81
	Parts = 2
)

type (
	Real   = float64
	Number interface{ float32 | float64 }
	Point  struct{ X, Y float64 }
	Cell   struct {
		a    int8
		Heat float64
	}
)
