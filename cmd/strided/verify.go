package main

import "github.com/strided/strided/internal/mem"

type verifyCommand struct {
	Files []string `arg:"" help:"Files, or folders of series."`
}

func (v *verifyCommand) Run(c *console) (status error) {
	for _, path := range v.Files {
		for _, err := range verifyPath(c, path) {
			c.remark("%v", err)
			status = failure
		}
	}
	return status
}

// verifyPath returns what is wrong with a file, or with each step of a series.
func verifyPath(c *console, path string) []error {
	if isSeries(path) {
		return visitSteps(path, allSteps, func(_ int, file string) error { return verifyFile(c, file) })
	}
	if err := verifyFile(c, path); err != nil {
		return []error{err}
	}
	return nil
}

func verifyFile(c *console, path string) error {
	d, err := openFile(path)
	if err != nil {
		return err
	}
	defer d.Close()
	progress := c.progress("verifying", 0)
	err = d.verify(progress)
	progress.finish()
	if err == nil {
		c.printf("%s: ok\n", mem.Printable(path))
	}
	return failed(path, err)
}
