package checkpoint_test

import (
	"fmt"
	"log"
	"os"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
)

// A monitor reads a series while its writer has it open.
func ExampleOpenStep() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	series, _ := checkpoint.OpenSeries(dir, 2)
	defer series.Close()
	for step := 10; step <= 30; step += 10 {
		_ = series.Save(step, struct{ U *strided.View[int] }{strided.Of([]int{step, step + 1})})
	}

	steps, err := checkpoint.Steps(dir)
	fmt.Println(steps, err)
	f, err := checkpoint.OpenStep(dir, steps[len(steps)-1])
	if err != nil {
		log.Print(err)
		return
	}
	defer f.Close()
	fmt.Println(checkpoint.ReadView[int](f, "U"))
	// Output:
	// [20 30] <nil>
	// [30 31] <nil>
}
