package main

import "github.com/strided/strided/internal/mem"

type verifyCommand struct {
	Files []string `arg:"" help:"Files, or folders of series."`
}

func (v *verifyCommand) Run(c *console) (status error) {
	report := func(err error) {
		c.remark("%v", err)
		status = failure
	}
	for _, path := range v.Files {
		_, files, isSeries, err := seriesFiles(path)
		if err != nil {
			report(err)
			continue
		}
		if !isSeries {
			files = []string{path}
		}
		for _, file := range files {
			if err := verifyFile(c, file); err != nil {
				report(err)
			} else {
				c.printf("%s: ok\n", mem.Printable(file))
			}
		}
	}
	return status
}

func verifyFile(c *console, path string) error {
	d, err := openDataset(path)
	if err != nil {
		return err
	}
	defer d.Close()
	progress := c.progress("verifying", 0)
	defer progress.finish()
	return failed(path, d.verify(progress))
}
