package servers

import (
	"regexp"
	"strings"
)

// A token is a piece of SQL in which a semicolon ends nothing, a word, or any
// other single character. The first group is a comment, the second the opening
// of a dollar quote. MySQL runs comments that begin with an exclamation mark.
var (
	postgresToken = regexp.MustCompile(`(?s)^(?:(--[^\n]*|/\*.*?\*/)|(\$(?:[\pL_][\pL\d_]*)?\$)` +
		`|[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|[\pL_][\pL\d_$]*|.)`)
	mysqlToken = regexp.MustCompile(`(?s)^(?:/\*M?!.*?\*/|(--(?:[ \t][^\n]*|\n|$)|#[^\n]*|/\*.*?\*/)` +
		`|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|\w+|.)`)
)

// splitScript cuts a script at the semicolons outside quotes and comments, and
// leaves out the pieces that hold no SQL.
func splitScript(script string, token *regexp.Regexp) []string {
	var statements []string
	start, hasSQL := 0, false
	cut := func(end int) {
		if hasSQL {
			statements = append(statements, strings.TrimSpace(script[start:end]))
		}
		start, hasSQL = end+1, false
	}
	for at := 0; at < len(script); {
		match := token.FindStringSubmatch(script[at:])
		text, isComment := match[0], match[1] != ""
		if text == ";" {
			cut(at)
		} else if !isComment && strings.TrimSpace(text) != "" {
			hasSQL = true
		}
		at += len(text)
		if len(match) > 2 && match[2] != "" {
			_, rest, _ := strings.Cut(script[at:], text)
			at = len(script) - len(rest)
		}
	}
	cut(len(script))
	return statements
}
