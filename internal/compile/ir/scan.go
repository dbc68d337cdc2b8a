package ir

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
)

// scanner cuts a text into lines and words. After an error it finds no more of either.
type scanner struct {
	word   string // the next one; empty at the end of a line
	line   string // what follows word
	rest   string // what follows line
	number int    // of the line
	err    error
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d of a loop's program: %w", s.number, fmt.Errorf(format, args...))
	}
	s.word, s.line, s.rest = "", "", ""
}

// failWanting reports that a word is not what should be there.
func (s *scanner) failWanting(want, word string) {
	if word == "" {
		s.fail("expected %s before the end of the line", want)
	} else {
		s.fail("expected %s, found %q", want, word)
	}
}

// nextLine ends a line, and moves to the next that holds anything. If there is none, word stays empty.
func (s *scanner) nextLine() {
	if s.word != "" {
		s.failWanting("the end of the line", s.word)
	}
	for s.word == "" && s.rest != "" {
		s.line, s.rest, _ = strings.Cut(s.rest, "\n")
		s.number++
		s.take()
	}
}

const (
	space       = 1
	punctuation = 2
)

var classes = [256]uint8{' ': space, '\t': space, '\r': space, ',': punctuation, '=': punctuation, '[': punctuation, ']': punctuation}

// take returns the next word, and moves past it.
func (s *scanner) take() string {
	word, line := s.word, s.line
	start := 0
	for start < len(line) && classes[line[start]] == space {
		start++
	}
	end := start
	if start < len(line) && line[start] == '"' {
		quoted := quotedPrefix(line[start:])
		if quoted == "" {
			s.fail("a name is badly quoted")
			return word
		}
		end += len(quoted)
	}
	for end < len(line) && classes[line[end]] == 0 {
		end++
	}
	if end == start && end < len(line) {
		end++ // punctuation
	}
	s.word, s.line = line[start:end], line[end:]
	return word
}

// accept takes the next word if it is that one.
func (s *scanner) accept(word string) bool {
	if s.word != word {
		return false
	}
	s.take()
	return true
}

func (s *scanner) expect(word string) {
	if !s.accept(word) {
		s.failWanting(strconv.Quote(word), s.word)
	}
}

// followedBy reports whether the word after the next starts with c.
func (s *scanner) followedBy(c byte) bool {
	for _, next := range []byte(s.line) {
		if classes[next] != space {
			return next == c
		}
	}
	return false
}

func (s *scanner) integer() int {
	word := s.take()
	n, err := strconv.Atoi(word)
	if err != nil {
		s.failWanting("an integer", word)
	}
	return n
}

func (s *scanner) kind() kind {
	word := s.take()
	k, ok := parseKind(word)
	if !ok || !validLanes(k.lanes) {
		s.failWanting("a type", word)
	}
	return k
}

func (s *scanner) literal(t Type) uint64 {
	word := s.take()
	bits, ok := parseLiteral(t, word)
	if !ok {
		s.failWanting("a constant of type "+t.String(), word)
	}
	return bits
}

func (s *scanner) label() string {
	word := s.take()
	if word == "" || classes[word[0]] != 0 || isLiteral(word) {
		s.failWanting("a name", word)
	}
	return word
}

// opsByInitial has for each letter the first operation whose name starts with it, and for each
// operation the next. That is several times faster than a map by name.
var opsByInitial = sync.OnceValue(func() *opIndex {
	index := new(opIndex)
	for op := opCount - 1; op >= Add; op-- {
		first := &index.first[op.String()[0]]
		index.next[op], *first = *first, op
	}
	return index
})

type opIndex struct {
	first [256]Op
	next  [opCount]Op
}

func (s *scanner) op() Op {
	word := s.take()
	if word != "" {
		index := opsByInitial()
		for op := index.first[word[0]]; op != Invalid; op = index.next[op] {
			if op.String() == word {
				return op
			}
		}
	}
	s.failWanting("an operation", word)
	return Invalid
}
