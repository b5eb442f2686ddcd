package translate

import (
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// ruleFor returns the first rule that matches an amount leaving one leg, arriving
// in another or both, and whose kind can move wine that way.
func (t *Translator) ruleFor(from, to *leg, amount ledger.Volume, said mapping.Said) *mapping.Rule {
	if len(t.plan.Mapping.Rules) == 0 {
		return nil
	}
	return t.plan.RuleFor(t.forRule(from), t.forRule(to), amount, said)
}

func (t *Translator) forRule(l *leg) *mapping.RuleSide {
	if l == nil {
		return nil
	}
	v := l.vessel
	return &mapping.RuleSide{
		Name: v.Name, Class: v.Class, Lot: t.lotName(l.mainLot()), Capacity: v.Capacity,
		Before: l.Before, OfFile: l.At.Origin == ledger.OriginFile,
	}
}
