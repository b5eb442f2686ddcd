package setup

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const commentWidth = 100

// document writes YAML with comments. Whatever the source's names and values hold,
// they stay within their scalar or their comment.
type document struct {
	strings.Builder
	doubts []string
}

// comment writes a paragraph.
func (d *document) comment(indent, text string) {
	line := indent + "#"
	for word := range strings.FieldsSeq(printable(text)) {
		if len(line)+len(word) >= commentWidth && line != indent+"#" {
			fmt.Fprintln(d, line)
			line = indent + "#"
		}
		line += " " + word
	}
	fmt.Fprintln(d, line)
}

func (d *document) doubt(indent, text string) {
	d.comment(indent, "CHECK: "+text)
	if !slices.Contains(d.doubts, text) {
		d.doubts = append(d.doubts, text)
	}
}

// list writes a list of entries, unless there are none.
func (d *document) list(key, about string, entries []*entry) {
	if len(entries) == 0 {
		return
	}
	fmt.Fprintln(d)
	d.comment("", about)
	fmt.Fprintf(d, "%s:\n", key)
	for _, e := range entries {
		lead := "  - "
		for _, s := range e.settings {
			d.setting(lead, s)
			lead = "    "
		}
	}
}

func (d *document) setting(lead string, s setting) {
	indent := strings.Repeat(" ", len(lead))
	for _, doubt := range s.doubts {
		d.doubt(indent, doubt)
	}
	line := lead + word(s.key) + ":"
	if s.value != "" {
		line += " " + s.value
	}
	if s.remark != "" {
		line += " # " + printable(s.remark)
	}
	fmt.Fprintln(d, line)
	for _, nested := range s.nested {
		d.setting(indent+"  ", nested)
	}
}

var (
	plainWord = pattern(`^[\pL_][\pL\d_-]*$`)
	// plainText has nothing that means something to YAML outside braces.
	plainText = pattern(`^[\pL_][\pL\d_ .,()"=!<>&|*/-]*[\pL\d_)"]$`)
	notText   = pattern(`^(?i:null|true|false|yes|no|on|off|y|n)$`)
)

// word spells a key.
func word(text string) string {
	if plainWord().MatchString(text) && !notText().MatchString(text) {
		return text
	}
	return doubleQuoted(text)
}

// scalar spells a value, with as few quotes as it can have.
func scalar(text string) string {
	text = literally(text)
	switch {
	case (plainWord().MatchString(text) || plainText().MatchString(text)) && !notText().MatchString(text):
		return text
	case printable(text) == text:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return doubleQuoted(text)
}

// literally keeps a value from reading the environment.
func literally(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// doubleQuoted also escapes U+FFFD, which is how a file that is not UTF-8 is recognised.
func doubleQuoted(text string) string {
	return strings.ReplaceAll(strconv.Quote(text), string(utf8.RuneError), `\ufffd`)
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) || r == utf8.RuneError {
			return ' '
		}
		return r
	}, text)
}
