// Command planes turns a PNG into normalised float32 planes, channel first, as
// neural networks want them, and writes those as a .npy file.
//
//	go run ./examples/planes picture.png planes.npy
package main

import (
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"log"
	"math"
	"os"

	"github.com/strided/strided"
	"github.com/strided/strided/npy"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: planes picture.png planes.npy")
	}
	if err := convert(os.Args[1], os.Args[2]); err != nil {
		log.Fatal("planes: ", err)
	}
}

func convert(in, out string) error {
	file, err := os.Open(in)
	if err != nil {
		return err
	}
	defer file.Close()
	picture, err := png.Decode(file)
	if err != nil {
		return err
	}
	rgb, err := pixels(picture)
	if err != nil {
		return err
	}
	planes := strided.New[float32](strided.Right, 3, rgb.Extent(0), rgb.Extent(1))
	strided.Convert(planes, rgb.Permute(2, 0, 1))
	for channel := range 3 {
		normalise(planes.Slice(strided.Index(channel)))
	}
	fmt.Println("writing planes with extents", planes.Extents())
	return npy.WriteFile(out, planes)
}

// pixels returns the picture's own memory as rows, columns and three colours: the
// pitch of 4 between columns steps over the alpha channel.
func pixels(picture image.Image) (*strided.View[uint8], error) {
	size := picture.Bounds().Size()
	switch p := picture.(type) {
	case *image.NRGBA:
		return strided.Wrap(p.Pix, strided.Stride(p.Stride, 4, 1), size.Y, size.X, 3)
	case *image.RGBA:
		return strided.Wrap(p.Pix, strided.Stride(p.Stride, 4, 1), size.Y, size.X, 3)
	case *image.Gray: // a pitch of 0 repeats the one channel
		return strided.Wrap(p.Pix, strided.Stride(p.Stride, 1, 0), size.Y, size.X, 3)
	}
	expanded := image.NewNRGBA(picture.Bounds()) // from a palette, or from 16 bits
	draw.Draw(expanded, expanded.Rect, picture, picture.Bounds().Min, draw.Src)
	return pixels(expanded)
}

// normalise gives a plane a mean of 0 and, unless it is flat, a deviation of 1.
func normalise(plane *strided.View[float32]) {
	mean := strided.Of([]float32{float32(strided.Mean(plane))})
	strided.Sub(plane, plane, mean.Broadcast(plane.Extents()...))
	if variance := float64(strided.Dot(plane, plane)) / float64(plane.Len()); variance > 0 {
		strided.Combine(plane, strided.Scaled(float32(1/math.Sqrt(variance)), plane))
	}
}
