package config

import (
	"os"
	"regexp"
	"strings"
)

// variable matches the escape $${, a whole ${NAME}, or the start of a broken one.
var variable = regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_][A-Za-z0-9_]*\})?`)

// expand returns a scalar with each ${NAME} replaced. That happens after the
// YAML is parsed, and once, so no character of a variable means anything.
func (n *node) expand() (string, error) { return n.expandText(n.text) }

func (n *node) expandText(text string) (string, error) {
	var err error
	text = variable.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$${" {
			return "${"
		}
		name := strings.Trim(match, "${}")
		value, set := os.LookupEnv(name)
		switch {
		case err != nil:
		case name == "":
			err = n.errorf("a variable is written ${NAME}, with letters, digits and _ only; write $${ for the two characters themselves")
		case !set:
			err = n.errorf("the environment variable %s is not set: export it, or write the value here", name)
		}
		return value
	})
	return text, err
}
