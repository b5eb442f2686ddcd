package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/cellarledger/cellarledger/internal/base/charset"
)

// The limits are far beyond any real mapping. They make a wrong file, or one
// whose aliases multiply, fail at once.
const (
	maxBytes  = 256 << 10
	maxDepth  = 32
	maxValues = 20_000
)

var (
	tooDeep = fmt.Sprintf("it is nested more than %d levels deep: check the brackets and the indentation", maxDepth)
	tooMany = fmt.Sprintf("the file has more than %d values, counting those that aliases repeat: use fewer", maxValues)
)

// parseDocument returns the file's one YAML document.
func parseDocument(file string, data []byte) (*node, error) {
	if len(data) > maxBytes {
		return nil, &Error{File: file, Problem: fmt.Sprintf("it is larger than %d KiB: check that this is the right file", maxBytes>>10)}
	}
	text := charset.Decode(data)
	if at := strings.IndexAny(text, "\x00\uFFFD"); at >= 0 {
		line := 1 + strings.Count(text[:at], "\n")
		return nil, &Error{File: file, Line: line, Problem: "this is not UTF-8 text: save the file as UTF-8"}
	}
	// The lexer counts a line twice where a comment ends in CRLF.
	text = strings.ReplaceAll(text, "\r\n", "\n")
	tokens := lexer.Tokenize(text + "\n") // It drops a tag that ends the text.
	if line, problem := checkTokens(tokens); problem != "" {
		return nil, &Error{File: file, Line: line, Problem: problem}
	}
	parsed, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, syntaxError(file, text, err)
	}

	root, tree := &node{file: file, shape: nothing}, tree{anchors: map[string]*node{}}
	for _, document := range parsed.Docs {
		if document.Body == nil || document.Body.Type() == ast.DirectiveType {
			continue
		}
		if root.shape != nothing {
			return nil, &Error{File: file, Line: lineOf(document.Body), Problem: "a second document begins here: remove the --- above it"}
		}
		root.line = lineOf(document.Body)
		if err := tree.fill(root, document.Body, 0); err != nil {
			return nil, err
		}
	}
	return root, nil
}

// checkTokens comes before the parser, whose time grows with the square of either
// depth or length, and which stumbles over what follows a tag instead of the tag.
func checkTokens(tokens token.Tokens) (line int, problem string) {
	brackets, dashes, values := 0, 0, 0
	for _, t := range tokens {
		if t.Position.Line != line {
			line, dashes = t.Position.Line, 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType, token.TagType:
			dashes++
		case token.MappingValueType:
			values++
		}
		switch {
		case t.Type == token.TagType && t.Value != "!!str":
			return line, "YAML takes a value that begins with ! for a tag: put quotes around it"
		case brackets > maxDepth || dashes > maxDepth:
			return line, tooDeep
		case values > maxValues/4:
			return line, fmt.Sprintf("the file has more than %d keys: check that this is the right file", maxValues/4)
		}
	}
	return 0, ""
}

var (
	quotedInMessage  = regexp.MustCompile(`\s*".*"`)
	unquotedVariable = regexp.MustCompile(`[{\[][^"']*\$\{`)
)

// syntaxError keeps the parser's reason without its excerpt, which may show a password.
func syntaxError(file, text string, err error) error {
	mistake, reason := &Error{File: file}, "it cannot be read"
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		mistake.Line, reason = syntax.GetToken().Position.Line, quotedInMessage.ReplaceAllString(syntax.GetMessage(), "")
	}
	fix := "check the indentation, and put quotes around a value that holds any of : # , { } [ ]"
	if lines := strings.Split(text, "\n"); mistake.Line > 0 && mistake.Line <= len(lines) {
		switch line := lines[mistake.Line-1]; {
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			fix = "indent with spaces, not tabs"
		case strings.Contains(line, "\u00A0"):
			fix = "the line has a no-break space, as text copied from a web page may: type a plain one"
		case unquotedVariable.MatchString(line):
			fix = `within braces a variable needs quotes, as in {url: "${NAME}"}`
		}
	}
	mistake.Problem = fmt.Sprintf("this is not valid YAML (%s): %s", reason, fix)
	return mistake
}

func lineOf(n ast.Node) int { return n.GetToken().Position.Line }
