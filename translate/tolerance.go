package translate

import (
	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

func equal(a, b ledger.Volume) bool { return (a - b).Abs() <= share.Hair }

// spell gives a volume for a finding. The text of an event must not depend on the display unit.
func (t *Translator) spell(volume ledger.Volume) string { return t.plan.Mapping.Display.Brief(volume) }

// tolerance is the share of an amount by which another figure for it may differ.
type tolerance float64

// slack is how far a figure may be from an amount and still be taken for it.
func (t tolerance) slack(amount ledger.Volume) ledger.Volume {
	return max(share.Hair, share.Scale(amount.Abs(), float64(t)))
}

// balances reports whether two figures can be taken for the same amount.
func (t tolerance) balances(a, b ledger.Volume) bool {
	return (a - b).Abs() <= t.slack(max(a.Abs(), b.Abs()))
}

// tolerance is how far the figures of one movement may differ.
func (t *Translator) tolerance() tolerance { return tolerance(t.plan.Mapping.Pairing.Tolerance) }
