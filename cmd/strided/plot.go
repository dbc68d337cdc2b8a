package main

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/strided/strided/internal/mem"
)

type plotCommand struct {
	File   string `arg:"" help:"A file, or a series for its newest step."`
	Name   string `arg:"" optional:"" help:"An entry, or a part of one as in 'U[10]', with one or two axes."`
	Output string `short:"o" required:"" help:"The PNG file to write. An existing picture is replaced."`
	Force  bool   `short:"f" help:"Replace the file even if it is no picture."`
}

const (
	pictureWidth, pictureHeight = 9 * vg.Inch, 7 * vg.Inch
	margin, barWidth            = 0.15 * vg.Inch, 1.1 * vg.Inch
	dotsPerInch                 = 100
)

func (p *plotCommand) Run(c *console) error {
	if !strings.EqualFold(filepath.Ext(p.Output), ".png") {
		return errors.New("the picture is a PNG, so its name must end in .png")
	}
	d, err := c.open(p.File)
	if err != nil {
		return err
	}
	defer d.Close()
	s, err := d.choose(p.Name)
	if err != nil {
		return failed(d.Name(), err)
	}
	progress := c.progress("reading", totalBytes([]*item{s.item}))
	bins, err := binned(s, progress)
	if progress.finish(); err != nil {
		return failed(d.Name(), fmt.Errorf("%s: %w", s.title, err))
	}
	picture := vgimg.NewWith(vgimg.UseWH(pictureWidth, pictureHeight), vgimg.UseDPI(dotsPerInch))
	canvas := draw.Crop(draw.New(picture), margin, -margin, margin, -margin)
	chart := plot.New()
	chart.Title.Text = strings.TrimSpace(mem.Printable(filepath.Base(d.Name()))+"  "+strings.TrimPrefix(s.title, ".")) + bins.remark
	chart.Title.Padding = margin / 2
	chart.X.Padding, chart.Y.Padding = 0, 0
	if len(bins.axes) == 2 {
		bins.heatMap(chart, canvas)
	} else if err := bins.line(chart, canvas); err != nil {
		return err
	}
	return create(p.Output, p.Force, mustBePicture, func(w io.Writer) error {
		_, err := vgimg.PngCanvas{Canvas: picture}.WriteTo(w)
		return err
	})
}

// mustBePicture objects to an existing file that plot cannot have written.
func mustBePicture(path string) error {
	noPicture := errors.New("exists and is no PNG picture")
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return noPicture
	}
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("exists and cannot be read (%w)", err)
	}
	defer f.Close()
	if _, err := png.DecodeConfig(f); err != nil {
		return noPicture
	}
	return nil
}

// label names an axis of a chart after one of the array's.
func (b *bins) label(axis *plot.Axis, which int) {
	axis.Label.Text = fmt.Sprint("index along axis ", b.axes[which].axis)
	axis.Tick.Marker = roundTicks{whole: true}
}

// roundTicks marks up to ten multiples of 1, 2 or 5 times a power of ten.
type roundTicks struct{ whole bool }

func (r roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	step := math.Pow10(int(math.Floor(math.Log10(high-low))) - 1)
	for i := 0; (high-low)/step > 9 || r.whole && step < 0.9; i++ {
		step *= []float64{2, 2.5, 2}[i%3]
	}
	for n := math.Ceil(low / step); n*step <= high; n++ {
		x := cmp.Or(n*step, 0) // never the negative zero
		label := fmt.Sprintf("%.13g", x)
		if r.whole {
			label = fmt.Sprintf("%.0f", x)
		}
		ticks = append(ticks, plot.Tick{Value: x, Label: label})
	}
	return ticks
}

// spread widens a range that is too narrow to have ticks.
func spread(low, high float64) (float64, float64) {
	if size := max(math.Abs(low), math.Abs(high)); high-low <= size*1e-12 {
		room := cmp.Or(size/2, 1)
		return low - room, high + room
	}
	return low, high
}

// heatMap draws axis 0 downwards and axis 1 across, as a matrix is written.
func (b *bins) heatMap(chart *plot.Plot, canvas draw.Canvas) {
	rows, cols := b.axes[0], b.axes[1]
	low, high := math.Inf(1), math.Inf(-1)
	for _, cell := range b.cells {
		if cell.count > 0 {
			low, high = min(low, cell.mean), max(high, cell.mean)
		}
	}
	// From dark blue to yellow: brightness alone gives the order, and none is the page's white.
	colors, _ := moreland.NewLuminance([]color.Color{
		color.RGBA{50, 10, 90, 255}, color.RGBA{45, 100, 145, 255}, color.RGBA{50, 175, 125, 255}, color.RGBA{250, 230, 50, 255},
	})
	low, high = spread(low, high)
	colors.SetMin(low)
	colors.SetMax(high)
	chart.Add(heat{b, func(c cell) color.Color {
		shade, err := colors.At(c.mean)
		if err != nil || c.count == 0 {
			return color.Gray{Y: 128}
		}
		return shade
	}})
	b.label(&chart.Y, 0)
	b.label(&chart.X, 1)
	chart.X.Min, chart.X.Max = cols.index(-0.5), cols.index(float64(cols.Count)-0.5)
	chart.Y.Min, chart.Y.Max = rows.index(-0.5), rows.index(float64(rows.Count)-0.5)
	chart.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	left := draw.Crop(canvas, 0, -barWidth-margin, 0, 0)
	chart.Draw(left)

	bar, area := plot.New(), chart.DataCanvas(left)
	bar.Add(&plotter.ColorBar{ColorMap: colors, Vertical: true, Colors: 256})
	bar.HideX()
	bar.X.Padding, bar.Y.Padding, bar.Y.Tick.Marker = 0, 0, roundTicks{}
	canvas.Min.X, canvas.Min.Y, canvas.Max.Y = canvas.Max.X-barWidth, area.Min.Y, area.Max.Y
	bar.Draw(canvas)
}

// heat draws bins a pixel at a time, so that their edges stay sharp.
type heat struct {
	*bins
	color func(cell) color.Color
}

func (h heat) Plot(c draw.Canvas, _ *plot.Plot) {
	rows, cols := h.axes[0], h.axes[1]
	shades := make([]color.Color, len(h.cells))
	for i, cell := range h.cells {
		shades[i] = h.color(cell)
	}
	width, height := int(c.Size().X.Dots(dotsPerInch)), int(c.Size().Y.Dots(dotsPerInch))
	pixels := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			pixels.Set(x, y, shades[y*rows.bins/height*cols.bins+x*cols.bins/width])
		}
	}
	c.DrawImage(c.Rectangle, pixels)
}

// line draws through the smallest and largest value of each bin, so that no spike is
// lost, and breaks where there is none.
func (b *bins) line(chart *plot.Plot, canvas draw.Canvas) error {
	axis := b.axes[0]
	runs := []plotter.XYs{nil}
	for i, cell := range b.cells {
		if cell.count == 0 {
			runs = append(runs, nil)
			continue
		}
		x := axis.index(float64(i) * float64(axis.Count) / float64(axis.bins))
		runs[len(runs)-1] = append(runs[len(runs)-1], plotter.XY{X: x, Y: cell.min}, plotter.XY{X: x, Y: cell.max})
	}
	chart.Add(plotter.NewGrid())
	for _, run := range slices.DeleteFunc(runs, func(run plotter.XYs) bool { return run == nil }) {
		line, points, err := plotter.NewLinePoints(run)
		if err != nil {
			return err
		}
		blue := color.RGBA{R: 31, G: 90, B: 180, A: 255}
		line.Color, points.Color, points.Shape = blue, blue, draw.CircleGlyph{}
		if chart.Add(line); len(b.cells) <= 50 || len(run) == 2 {
			chart.Add(points)
		}
	}
	b.label(&chart.X, 0)
	chart.X.Min, chart.X.Max = axis.index(-0.5), axis.index(float64(axis.Count)-0.5)
	chart.Y.Min, chart.Y.Max = spread(chart.Y.Min, chart.Y.Max)
	chart.Y.Tick.Marker = roundTicks{}
	chart.Draw(canvas)
	return nil
}
