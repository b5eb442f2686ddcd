package translate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"

	"github.com/cellarledger/cellarledger/ledger"
)

type rule struct {
	Rule
	when *vm.Program
	// texts are those that the condition quotes.
	texts map[string][]string
}

// ruleChange is what a rule sees of a change.
type ruleChange struct {
	From     *ruleVessel `expr:"from"`
	To       *ruleVessel `expr:"to"`
	Litres   float64     `expr:"litres"`
	Note     string      `expr:"note"`
	Operator string      `expr:"operator"`
}

type ruleVessel struct {
	Name     string  `expr:"name"`
	Class    string  `expr:"class"`
	Capacity any     `expr:"capacity"` // litres, or nil
	Lot      string  `expr:"lot"`
	Litres   float64 `expr:"litres"`
}

func (c *compiler) rule(i int, r Rule) {
	c.path = fmt.Sprintf("rules[%d]", i)
	c.require("name", strings.TrimSpace(r.Name) != "")
	c.require("when", r.When != "")
	c.require("kind` or `reason", r.Kind != "" || strings.TrimSpace(r.Reason) != "")
	if r.Kind != "" {
		c.fail("kind", checkKind(string(r.Kind), kindNames(false)))
	}
	if len(r.When) > maxExpressionBytes {
		c.fail("when", fmt.Errorf("an expression may have at most %d bytes", maxExpressionBytes))
		return
	}
	when, err := expr.Compile(r.When, expr.Env(ruleChange{}), expr.AsBool(), expr.DisableBuiltin("now"))
	if err != nil {
		problem := strings.NewReplacer("*translate.ruleVessel", "vessel", "translate.ruleVessel", "vessel").Replace(firstLine(err))
		c.fail("when", errors.New(problem+"; a rule is a condition on litres, note, operator, "+
			"and the name, class, capacity, lot and litres of from and to"))
	}
	c.plan.rules = append(c.plan.rules, rule{r, when, spellings(r.When)})
}

// ruleFor returns the first rule that matches an amount leaving one leg, arriving
// in another or both, and whose kind can move wine that way.
func (t *Translator) ruleFor(from, to *leg, amount ledger.Volume, said remarks) *rule {
	if len(t.plan.rules) == 0 {
		return nil
	}
	left, entered := t.forRule(from), t.forRule(to)
	change := ruleChange{Litres: inLitres(amount.Abs()), Note: said.Note, Operator: said.Operator}
	for i := range t.plan.rules {
		r := &t.plan.rules[i]
		if flow := works[r.Kind].flow; flow == inward && from != nil || flow == outward && to != nil {
			continue
		}
		change.From, change.To = r.respelled(left, from), r.respelled(entered, to)
		// Reading a side that the change lacks is an error, and so no match.
		if matched, err := t.mirror.machine.Run(r.when, change); err == nil && matched == true {
			return r
		}
	}
	return nil
}

func (t *Translator) forRule(l *leg) *ruleVessel {
	if l == nil {
		return nil
	}
	v := l.vessel
	seen := &ruleVessel{Name: v.Name, Class: v.Class, Lot: t.lotName(l.mainLot()), Litres: inLitres(l.Before)}
	if v.Capacity != nil {
		seen.Capacity = inLitres(*v.Capacity)
	}
	return seen
}

func inLitres(volume ledger.Volume) float64 { return float64(volume) / float64(ledger.Litre) }
