package npy

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/strided/strided/internal/fault"
)

// A Python literal is a dict, a list, a tuple, a string, an int64, a bool or nil.
type (
	literal any
	dict    map[string]literal
	list    []literal
	tuple   []literal
)

const maxNesting = 200

type parser struct {
	text string
	at   int
	err  error
}

// parseLiteral parses text that holds one literal.
func parseLiteral(text string) (literal, error) {
	p := parser{text: text}
	value := p.value(0)
	if p.skipSpace(); p.at < len(text) {
		p.expected("the end")
	}
	return value, p.err
}

func (p *parser) expected(what string) {
	if p.err == nil {
		p.err = fault.New(fault.ErrFormat, "the header has %.20q where it needs %s", p.text[p.at:], what)
	}
	p.at = len(p.text)
}

func (p *parser) skipSpace() {
	p.at = len(p.text) - len(strings.TrimLeft(p.text[p.at:], " \t\r\n\f\x00"))
}

func (p *parser) accept(token string) bool {
	p.skipSpace()
	found := strings.HasPrefix(p.text[p.at:], token)
	if found {
		p.at += len(token)
	}
	return found
}

func (p *parser) value(depth int) literal {
	if depth > maxNesting && p.err == nil {
		p.err, p.at = fault.New(fault.ErrLimit, "the header nests deeper than %d", maxNesting), len(p.text)
	}
	var items []literal
	item := func() { items = append(items, p.value(depth+1)) }
	switch {
	case p.accept("{"):
		return p.dict(depth)
	case p.accept("["):
		p.items("]", item)
		return list(items)
	case p.accept("("):
		if commas := p.items(")", item); len(items) == 1 && commas == 0 {
			return items[0]
		}
		return tuple(items)
	case p.accept("True"):
		return true
	case p.accept("False"):
		return false
	case p.accept("None"):
		return nil
	}
	for _, opening := range []string{`'`, `"`, `u'`, `u"`, `b'`, `b"`} {
		if p.accept(opening) {
			return p.string(opening[len(opening)-1])
		}
	}
	return p.integer()
}

// items parses a list with commas, the last of which is optional.
func (p *parser) items(closing string, item func()) (commas int) {
	for p.err == nil && !p.accept(closing) {
		if item(); !p.accept(",") {
			if !p.accept(closing) {
				p.expected("a comma or " + closing)
			}
			break
		}
		commas++
	}
	return commas
}

func (p *parser) dict(depth int) dict {
	d := dict{}
	p.items("}", func() {
		key, isString := p.value(depth + 1).(string)
		if !isString || !p.accept(":") {
			p.expected("a key and a colon")
		}
		d[key] = p.value(depth + 1)
	})
	return d
}

func (p *parser) string(quote byte) string {
	var s strings.Builder
	for p.at < len(p.text) && p.text[p.at] != quote {
		rest := p.text[p.at:]
		// Go has Python's escapes, but allows only the enclosing quote to have one,
		// and Python keeps a backslash that starts none.
		r, _, tail, err := strconv.UnquoteChar(rest, quote)
		if strings.HasPrefix(rest, `\'`) || strings.HasPrefix(rest, `\"`) {
			r, tail = rune(rest[1]), rest[2:]
		} else if err != nil {
			r, tail = rune(rest[0]), rest[1:]
		}
		s.WriteRune(r)
		p.at = len(p.text) - len(tail)
	}
	if !p.accept(string(quote)) {
		p.expected("a closing quote")
	}
	return s.String()
}

// integer saturates, which leaves it to the caller to refuse a number as too large.
func (p *parser) integer() int64 {
	rest := p.text[p.at:]
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "+-0123456789"))]
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil && n != math.MaxInt64 && n != math.MinInt64 {
		p.expected("a value")
		return 0
	}
	p.at += len(digits)
	_ = p.accept("L") || p.accept("l") // a long of Python 2
	return n
}

// quote spells a string as Python's repr does.
func quote(s string) string {
	mark := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		mark = '"'
	}
	out := []byte{byte(mark)}
	for _, r := range s {
		switch {
		case r == mark || r == '\\':
			out = append(out, '\\', byte(r))
		case strconv.IsPrint(r):
			out = utf8.AppendRune(out, r)
		default:
			out = append(out, strings.Trim(strconv.QuoteRuneToASCII(r), "'")...)
		}
	}
	return string(append(out, byte(mark)))
}
