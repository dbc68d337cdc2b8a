package random

import (
	"regexp"
	"slices"
)

// word matches a name with the fields that it selects.
var word = regexp.MustCompile(`[\w.]+`)

// substitute replaces words. It takes each with its replacement.
func substitute(pattern string, pairs ...string) string {
	return word.ReplaceAllStringFunc(pattern, func(old string) string {
		for pair := range slices.Chunk(pairs, 2) {
			if pair[0] == old {
				return pair[1]
			}
		}
		return old
	})
}

func mentions(text, name string) bool {
	return regexp.MustCompile(`\b` + name + `\b`).MatchString(text)
}
