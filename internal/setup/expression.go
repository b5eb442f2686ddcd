package setup

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A field is a column as seen from some row: one of its own, or one that it looks up.
// The zero field is none.
type field struct {
	*column
	expr string
}

var (
	identifier = pattern(`^[\pL_][\pL\d_]*$`)
	reserved   = strings.Fields("and or not in let if else nil true false matches contains startsWith endsWith row lookup")
)

func isIdentifier(name string) bool {
	return identifier().MatchString(name) && !slices.Contains(reserved, name)
}

// own returns a column as a field of its own table. It takes nil for none.
func own(c *column) field {
	switch {
	case c == nil:
		return field{}
	case isIdentifier(c.name):
		return field{c, c.name}
	}
	return field{c, "row[" + strconv.Quote(c.name) + "]"}
}

// through returns a column of the row that a reference points to.
func through(reference, c *column) field { return field{c, lookUp(c, own(reference).expr)} }

// lookUp reads a column in the row that has this key.
func lookUp(c *column, key string) string {
	member := "." + c.name
	if !isIdentifier(c.name) {
		member = "[" + strconv.Quote(c.name) + "]"
	}
	return fmt.Sprintf("lookup(%q, %s)%s", c.table.name, key, member)
}

// canLookUp reports whether a column refers to a primary key, as lookup needs.
func canLookUp(c *column) bool { return c.target != nil && c.target == c.target.table.key }

// spelledOut returns a column or, if it refers to a list, the name that it has there.
func spelledOut(c *column) field {
	if c != nil && canLookUp(c) {
		if label := c.target.table.label((*column).isText); label != nil && label != c.target {
			return through(c, label)
		}
	}
	return own(c)
}

// literals spells values so that they can equal the field's.
func (f field) literals(values []string) []string {
	if !f.isText() {
		return values
	}
	return quoted(values)
}

func quoted(values []string) []string {
	literals := make([]string, len(values))
	for i, value := range values {
		literals[i] = strconv.Quote(value)
	}
	return literals
}

func (f field) is(values ...string) string { return isOneOf(f.expr, f.literals(values)) }

func (f field) isNot(values ...string) string {
	if len(values) == 1 {
		return f.expr + " != " + f.literals(values)[0]
	}
	return f.expr + " not in [" + strings.Join(f.literals(values), ", ") + "]"
}

func isOneOf(expr string, literals []string) string {
	if len(literals) == 1 {
		return expr + " == " + literals[0]
	}
	return expr + " in [" + strings.Join(literals, ", ") + "]"
}

func onlyIf(condition, expr string) string {
	if strings.Contains(expr, " ? ") {
		expr = "(" + expr + ")"
	}
	return condition + " ? " + expr + " : nil"
}

// pattern compiles on first use. Classes of Unicode take long, and every command would pay for them.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}
