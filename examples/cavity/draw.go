package main

import (
	"image"
	"image/color"
	"math"

	"github.com/strided/strided"
)

// shades are red, green and blue, from rest to the lid's speed.
var shades = [][3]float64{{10, 14, 48}, {38, 62, 140}, {24, 140, 160}, {110, 200, 120}, {250, 210, 70}, {240, 110, 50}}

// levels are the values of the stream function at which streamlines are drawn. The positive ones
// show a faint eddy in the lower right corner, which turns the other way.
var levels = []float64{-0.1, -0.095, -0.087, -0.075, -0.06, -0.045, -0.03, -0.018, -0.009, -3e-3, -7e-4, -1e-4, 3e-6, 9e-6}

// draw shows the speed in colour, under white streamlines.
func draw(f flow, pixels int) image.Image {
	stream := streamFunction(f)
	picture := image.NewRGBA(image.Rect(0, 0, pixels, pixels))
	margin := 0.5 / float64(f.u.Extent(0)) // the picture ends at the centres of the outer cells
	pixel := (1 - 2*margin) / float64(pixels)
	for row := range pixels {
		for column := range pixels {
			y, x := 1-margin-(float64(row)+0.5)*pixel, margin+(float64(column)+0.5)*pixel
			speed := math.Hypot(sample(f.u, y, x), sample(f.v, y, x))
			// The slope of the stream function is the speed, which tells how far away each line is.
			here, ink := sample(stream, y, x), 0.0
			for _, level := range levels {
				distance := math.Abs(here-level) / speed
				ink = max(ink, 1-distance/(1.2*pixel))
			}
			picture.SetRGBA(column, row, colour(speed, 0.8*ink))
		}
	}
	return picture
}

// streamFunction returns how much fluid passes to the right between each cell and the floor.
// That stays the same along a streamline.
func streamFunction(f flow) *strided.View[float64] {
	n := f.u.Extent(0)
	stream := strided.NewLike[float64](f.u)
	for x := range n {
		below := 0.0
		for y := range n {
			through := f.u.At(y, x) / float64(n)
			stream.Set(below+through/2, y, x)
			below += through
		}
	}
	return stream
}

// colour returns the shade of a speed, with a share of white.
func colour(speed, white float64) color.RGBA {
	last := len(shades) - 1
	position := math.Sqrt(min(speed, 1)) * float64(last) // the root brings out the slow parts
	i := min(int(position), last-1)
	channel := func(c int) uint8 {
		shade := mix(shades[i][c], shades[i+1][c], position-float64(i))
		return uint8(mix(shade, 255, white))
	}
	return color.RGBA{R: channel(0), G: channel(1), B: channel(2), A: 255}
}
