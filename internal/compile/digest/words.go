package digest

import (
	"go/scanner"
	"go/token"
	"strings"
)

// word is a token with its text.
type word struct {
	token token.Token
	text  string
}

type words []word

// scan returns the words of a file, without the commas and semicolons that only layout calls for.
func scan(text string) (all words, constrained bool) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, scanner.ScanComments)
	for {
		_, tok, literal := s.Scan()
		w := word{tok, tok.String()}
		switch tok {
		case token.EOF:
			return all, constrained
		case token.COMMENT:
			constrained = constrained || len(all) == 0 && strings.HasPrefix(literal, "//go:build")
			continue
		case token.IDENT, token.STRING, token.CHAR:
			w.text = literal
		case token.INT, token.FLOAT, token.IMAG:
			w.text = strings.ToLower(literal) // gofmt turns 1E3 into 1e3
		}
		if w.nesting() < 0 {
			all = all.withoutLastSeparator()
		}
		all = append(all, w)
	}
}

func (ws words) withoutLastSeparator() words {
	last := len(ws) - 1
	if last >= 0 && (ws[last].token == token.COMMA || ws[last].token == token.SEMICOLON) {
		return ws[:last]
	}
	return ws
}

// nesting returns 1 for an opening bracket of any kind, and -1 for a closing one.
func (w word) nesting() int {
	switch w.token {
	case token.LPAREN, token.LBRACK, token.LBRACE:
		return 1
	case token.RPAREN, token.RBRACK, token.RBRACE:
		return -1
	}
	return 0
}

// split cuts at each separator that is outside all brackets, and drops empty parts.
func (ws words) split(separator token.Token) (parts []words) {
	start, depth := 0, 0
	for i := 0; i <= len(ws); i++ {
		if i < len(ws) && (depth != 0 || ws[i].token != separator) {
			depth += ws[i].nesting()
			continue
		}
		if start < i {
			parts = append(parts, ws[start:i])
		}
		start = i + 1
	}
	return parts
}

// specs returns the members of a declaration that may be a group in parentheses.
func (ws words) specs() []words {
	if len(ws) > 2 && ws[1].token == token.LPAREN {
		return ws[2 : len(ws)-1].split(token.SEMICOLON)
	}
	return ws[1:].split(token.SEMICOLON)
}
