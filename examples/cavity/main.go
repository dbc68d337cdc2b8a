// Command cavity simulates a square box of fluid whose lid slides to the right. It runs until
// the flow is steady, checks that against a published solution, and draws it.
//
// With -dir it keeps checkpoints there: kill it at any moment and start it again, and it ends
// on the same bits as if it had never stopped.
//
// The physics is in lattice.go, which is the place to start reading.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"image/png"
	"io/fs"
	"log"
	"math"
	"os"

	"github.com/strided/strided/checkpoint"
)

var (
	side    = flag.Int("n", 101, "cells along each side")
	dir     = flag.String("dir", "", "folder for the checkpoints; without it, a temporary one")
	picture = flag.String("o", "cavity.png", "file for the picture")
	pixels  = flag.Int("pixels", 800, "along each side of the picture")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *side < 16 || *pixels < 1 {
		log.Fatal("cavity: -n must be at least 16, and -pixels at least 1")
	}
	if err := run(); err != nil {
		log.Fatal("cavity: ", err)
	}
}

func run() error {
	folder := *dir
	if folder == "" {
		temporary, err := os.MkdirTemp("", "cavity")
		if err != nil {
			return err
		}
		defer os.RemoveAll(temporary)
		folder = temporary
	}
	c, err := solve(folder, *side, math.MaxInt)
	if err != nil {
		return err
	}
	steady := c.flow()
	if err := compare(os.Stdout, steady); err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, draw(steady, *pixels)); err != nil {
		return err
	}
	fmt.Println("the picture goes to", *picture)
	return os.WriteFile(*picture, encoded.Bytes(), 0o666)
}

// solve runs until the flow is steady or the laps are done, from the newest checkpoint in folder if there is one.
func solve(folder string, n, laps int) (c *cavity, err error) {
	series, err := checkpoint.OpenSeries(folder, 2)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, series.Close()) }()

	c = newCavity(n)
	_, err = series.Latest(c)
	switch {
	case errors.Is(err, fs.ErrNotExist): // a new run
	case err != nil:
		return nil, err
	case c.F.Extent(1) != n:
		return nil, fmt.Errorf("%s holds a run with -n %d", folder, c.F.Extent(1))
	default:
		fmt.Println("resumed after lap", c.Laps)
	}
	for c.moving() && c.Laps < laps {
		c.lap()
		fmt.Printf("lap %2d: the velocity changed by %.1e\n", c.Laps, c.Change)
		if err := series.SaveAsync(c.Laps, c); err != nil {
			return nil, err
		}
	}
	return c, nil
}
