package setup

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cellarledger/cellarledger/capture"
)

var (
	identifier = pattern(`^[\pL_][\pL\d_]*$`)
	// reserved are words of the expressions' own, which cannot stand for a column.
	reserved = strings.Fields("and or not in let if else nil true false matches contains startsWith endsWith row lookup")
)

func isIdentifier(name string) bool {
	return identifier().MatchString(name) && !slices.Contains(reserved, name)
}

func ownExpr(name string) string {
	if isIdentifier(name) {
		return name
	}
	return "row[" + strconv.Quote(name) + "]"
}

// lookupExpr reads a column in the row that has this key.
func lookupExpr(c *column, key string) string {
	member := "." + c.name
	if !isIdentifier(c.name) {
		member = "[" + strconv.Quote(c.name) + "]"
	}
	return fmt.Sprintf("lookup(%q, %s)%s", c.table.name, key, member)
}

// literals spells values so that they can equal the column's.
func (c *column) literals(values []string) []string {
	if c.isText() {
		return quoted(values)
	}
	return values
}

func quoted(values []string) []string { return collect(values, strconv.Quote) }

func (c *column) is(values ...string) string { return isOneOf(grouped(c.expr), c.literals(values)) }

func (c *column) isNot(values ...string) string {
	if len(values) == 1 {
		return grouped(c.expr) + " != " + c.literals(values)[0]
	}
	return grouped(c.expr) + " not in [" + strings.Join(c.literals(values), ", ") + "]"
}

func isOneOf(expr string, literals []string) string {
	if len(literals) == 1 {
		return expr + " == " + literals[0]
	}
	return expr + " in [" + strings.Join(literals, ", ") + "]"
}

// isSet is the condition that a column has a value. With == for != it is the opposite.
func (c *column) isSet(operator string) string {
	switch {
	case c.isText():
		return "(" + c.expr + ` ?? "") ` + operator + ` ""`
	case c.typ == capture.Number && c.counts["0"] > 0:
		return "(" + c.expr + " ?? 0) " + operator + " 0"
	}
	return c.expr + " " + operator + " nil"
}

// pointer reads a reference, which some apps set to 0 for none.
func (c *column) pointer() string {
	if c.counts["0"] > 0 && (c.target == nil || c.target.counts["0"] == 0) {
		return choose(c.isNot("0"), c.expr, "nil")
	}
	return c.expr
}

// term reads a figure for arithmetic, and orZero does so with 0 for NULL.
func (c *column) term() string {
	if c.isText() {
		return "float(" + c.expr + ")"
	}
	return c.expr
}

func (c *column) orZero() string {
	if c.isText() {
		return "(" + choose(c.isSet("!="), c.term(), "0") + ")"
	}
	return "(" + c.expr + " ?? 0)"
}

func choose(condition, then, otherwise string) string {
	if then == otherwise {
		return then
	}
	return condition + " ? " + grouped(then) + " : " + otherwise
}

var innermost = pattern(`"(?:[^"\\]|\\.)*"|\([^()"]*\)|\[[^\[\]"]*\]`)

// grouped puts an expression in brackets, unless it is one term.
func grouped(expr string) string {
	bare := expr
	for innermost().MatchString(bare) {
		bare = innermost().ReplaceAllString(bare, "")
	}
	if strings.Contains(bare, " ") {
		return "(" + expr + ")"
	}
	return expr
}

func times(expr string, factor float64) string {
	switch {
	case factor == 1 || expr == "":
		return expr
	case factor < 1:
		return fmt.Sprintf("%s / %.10g", grouped(expr), 1/factor)
	}
	return fmt.Sprintf("%s * %.10g", grouped(expr), factor)
}

// pattern compiles on first use. Classes of Unicode take long, and every command would pay for them.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}
