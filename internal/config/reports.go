package config

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// defaultReports returns the rules that need no `reports`.
func (c *Config) defaultReports() excise.Rules {
	rules := excise.DefaultRules(c.Limits.TaxClasses)
	rules.InGallons = c.countsInGallons()
	for _, log := range c.Mapping.Operations {
		if log.Kind.Constant {
			continue
		}
		if rules.Codes == nil {
			rules.Codes = map[string][]string{}
		}
		table := strings.ToLower(log.Table)
		rules.Codes[table] = append(rules.Codes[table], log.Kind.Text)
	}
	return rules
}

// countsInGallons goes by the unit of the app's volumes. Where no table has a fixed one, it goes by the unit that people read.
func (c *Config) countsInGallons() bool {
	var tables []mapping.Units
	for _, t := range c.Mapping.Volumes {
		tables = append(tables, t.Units)
	}
	for _, t := range c.Mapping.Operations {
		tables = append(tables, t.Units)
	}
	tables = slices.DeleteFunc(tables, func(u mapping.Units) bool { return u.UnitColumn.Text != "" })
	if len(tables) == 0 {
		return c.Unit == units.Gallons
	}
	return slices.ContainsFunc(tables, func(u mapping.Units) bool {
		unit, _ := units.ParseDisplay(u.Unit) // Any other unit is no gallon.
		return unit == units.Gallons
	})
}

func (c *Config) readReports(n *node) error {
	if n.child("accounts") != nil {
		c.Reports.Accounts, c.Reports.ByOrigin = nil, false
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
