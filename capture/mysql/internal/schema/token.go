package schema

import (
	"strings"

	"github.com/pingcap/tidb/pkg/parser/mysql"
)

// A token is a piece of a statement, free of comments and of the session's way of quoting.
type token struct {
	kind tokenKind
	text string
	// tight says that no space came before it, as in now() or _utf8'x'.
	tight bool
}

type tokenKind uint8

const (
	word tokenKind = iota // a keyword, a bare name or a number
	quotedName
	quotedText
	symbol
)

type tokens []token

func tokenize(s Statement, mariaDB bool) tokens {
	mode := mysql.SQLMode(s.SQLMode)
	var all tokens
	tight, executable := false, false
	for rest := s.Text; rest != ""; {
		next := token{tight: tight}
		tight = false
		switch first := rest[0]; {
		case first <= ' ':
			rest = rest[1:]
			continue
		case strings.HasPrefix(rest, "/*!"), mariaDB && strings.HasPrefix(rest, "/*M!"):
			// The server blanks the "!" of each such comment that it did not run.
			_, rest, _ = strings.Cut(rest, "!")
			rest, executable = strings.TrimLeft(rest, "0123456789"), true
			continue
		case executable && strings.HasPrefix(rest, "*/"):
			rest, executable = rest[2:], false
			continue
		case strings.HasPrefix(rest, "/*"):
			_, rest, _ = strings.Cut(rest[2:], "*/")
			continue
		case first == '#', strings.HasPrefix(rest, "--") && (len(rest) == 2 || rest[2] <= ' '):
			_, rest, _ = strings.Cut(rest, "\n")
			continue
		case first == '`', first == '"' && mode.HasANSIQuotesMode():
			next.kind = quotedName
			next.text, rest = unquote(rest, false)
		case first == '\'', first == '"':
			next.kind = quotedText
			next.text, rest = unquote(rest, !mode.HasNoBackslashEscapesMode())
		case inWord(first):
			end := 1
			for end < len(rest) && inWord(rest[end]) {
				end++
			}
			next.text, rest = rest[:end], rest[end:]
		default:
			next.kind, next.text, rest = symbol, rest[:1], rest[1:]
		}
		all, tight = append(all, next), true
	}
	return all
}

func inWord(b byte) bool {
	return b >= 0x80 || b == '_' || b == '$' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

var escapes = map[byte]string{'0': "\x00", 'b': "\b", 'n': "\n", 'r': "\r", 't': "\t", 'Z': "\x1a", '%': `\%`, '_': `\_`}

func unquote(quoted string, backslashes bool) (text, rest string) {
	var out strings.Builder
	for i := 1; i < len(quoted); i++ {
		b, more := quoted[i], i+1 < len(quoted)
		switch {
		case b == '\\' && backslashes && more:
			i++
			if escaped, ok := escapes[quoted[i]]; ok {
				out.WriteString(escaped)
				continue
			}
		case b == quoted[0] && more && quoted[i+1] == b:
			i++
		case b == quoted[0]:
			return out.String(), quoted[i+1:]
		}
		out.WriteByte(quoted[i])
	}
	return out.String(), ""
}

// String spells the token for a parser without backslash escapes.
func (t token) String() string {
	switch t.kind {
	case quotedName:
		return Quote(t.text)
	case quotedText:
		return "'" + strings.ReplaceAll(t.text, "'", "''") + "'"
	}
	return t.text
}

// Quote spells a name for use in SQL.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// at reports whether these keywords and symbols stand at i. Each may list
// alternatives, as in "TABLE|TABLES".
func (ts tokens) at(i int, phrase ...string) bool {
	if i < 0 || i+len(phrase) > len(ts) {
		return false
	}
	for j, alternatives := range phrase {
		if !ts[i+j].is(alternatives) {
			return false
		}
	}
	return true
}

func (t token) is(alternatives string) bool {
	if t.kind == word || t.kind == symbol {
		for alternative := range strings.SplitSeq(alternatives, "|") {
			if strings.EqualFold(t.text, alternative) {
				return true
			}
		}
	}
	return false
}

// find returns where the phrase first stands, or -1.
func (ts tokens) find(phrase ...string) int {
	for i := range ts {
		if ts.at(i, phrase...) {
			return i
		}
	}
	return -1
}

// closing returns the place after the parenthesis that closes the one at i.
func (ts tokens) closing(i int) int {
	for depth := 0; i < len(ts); i++ {
		if ts[i].is("(") {
			depth++
		} else if ts[i].is(")") {
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(ts)
}
