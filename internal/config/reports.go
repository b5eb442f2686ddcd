package config

import (
	"errors"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/excise"
)

func (c *Config) readReports(n *node) error {
	if n.child("accounts") != nil {
		c.Reports.Accounts = nil
	}
	err := object(keys{
		"classes":  list(&c.Reports.Classes, classRule),
		"lines":    list(&c.Reports.Lines, lineRule),
		"accounts": texts(&c.Reports.Accounts),
	})(n)
	if err != nil {
		return err
	}
	if mistake, ok := errors.AsType[*excise.RuleError](c.Reports.Check()); ok {
		return c.ErrorAt(strings.TrimSuffix("reports."+mistake.Path, "."), mistake.Problem)
	}
	return nil
}

func classRule(r *excise.ClassRule) reader {
	return requiring(object(keys{"when": text(&r.When), "class": text(&r.Class)}), "when", "class")
}

func lineRule(r *excise.LineRule) reader {
	return requiring(object(keys{"when": text(&r.When), "line": parsed(&r.Line, func(text string) (excise.Line, error) {
		number, err := strconv.Atoi(text)
		if err != nil {
			return 0, errors.New("is not the number of a line: write one such as 14")
		}
		return excise.Line(number), nil
	})}), "when", "line")
}
