package checkpoint_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/strided/strided"
	"github.com/strided/strided/checkpoint"
)

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "run.ckpt")

	type State struct {
		Step int
		U    *strided.View[float64]
	}
	fmt.Println(checkpoint.Save(path, State{12, strided.Of([]float64{1, 2, 3})}))

	var resumed State
	fmt.Println(checkpoint.Load(path, &resumed), resumed.Step, resumed.U)

	f, _ := checkpoint.Open(path)
	defer f.Close()
	fmt.Println(checkpoint.ReadView[float64](f, "U", strided.Range(1, 3)))
	var step int
	fmt.Println(f.Load("Step", &step), step)
	// Output:
	// <nil>
	// <nil> 12 [1 2 3]
	// [2 3] <nil>
	// <nil> 12
}

func ExampleTypes() {
	type Verlet struct{ Order int }
	var file bytes.Buffer
	fmt.Println(checkpoint.Write(&file, map[string]any{"dt": 0.1, "method": &Verlet{2}}))

	var options map[string]any
	fmt.Println(checkpoint.Read(&file, &options, checkpoint.Types(Verlet{})), options["dt"], options["method"])
	// Output:
	// <nil>
	// <nil> 0.1 &{2}
}

func ExampleSeries() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)

	runUntil := func(last int) (err error) {
		series, err := checkpoint.OpenSeries(dir, 2)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, series.Close()) }()
		var state struct{ Step int }
		if _, err := series.Latest(&state); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		fmt.Println("starting from", state.Step)
		for state.Step < last && err == nil {
			state.Step++
			err = series.SaveAsync(state.Step, &state)
		}
		return err
	}
	fmt.Println(runUntil(3), runUntil(5))
	// Output:
	// starting from 0
	// starting from 3
	// <nil> <nil>
}
