package report

import (
	"cmp"

	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/ledger"
)

var (
	inwardLines = map[ledger.Account]excise.Line{
		ledger.AccountSupply: excise.LineReceived, ledger.AccountDispatch: excise.LineReceived,
		ledger.AccountFinishedGoods: excise.LineDumped, ledger.AccountThermal: excise.LineThermalGain,
	}
	outwardLines = map[ledger.Account]excise.Line{
		ledger.AccountSupply: excise.LineTransferred, ledger.AccountDispatch: excise.LineTransferred, ledger.AccountFinishedGoods: excise.LineBottled,
		ledger.AccountLab: excise.LineTested, ledger.AccountVariance: excise.LineShortages, ledger.AccountThermal: excise.LineThermalLoss,
	}
)

// usualLine is an entry's line where no rule names another.
func usualLine(e *Entry) excise.Line {
	switch {
	case e.Account == ledger.AccountOpening:
		return excise.LineOpening
	case e.Other == "" && e.Volume > 0:
		return cmp.Or(inwardLines[e.Account], excise.LineGains)
	case e.Other == "":
		return cmp.Or(outwardLines[e.Account], excise.LineLosses)
	case e.Volume > 0:
		_, in := crossingLines(e.Kind, e.Other, e.Group)
		return in
	}
	out, _ := crossingLines(e.Kind, e.Group, e.Other)
	return out
}

// crossingLines says where wine leaves one class and enters another.
func crossingLines(kind ledger.Kind, from, to string) (out, in excise.Line) {
	effervescent := func(class string) bool { return class == excise.Sparkling || class == excise.Carbonated }
	switch {
	case from == excise.Juice:
		return excise.LineOutOfClass, excise.LineFermented
	case effervescent(to) && !effervescent(from) && from != excise.Spirits:
		return excise.LineUsedForBubbles, excise.LineFermented
	case kind == ledger.KindDescribe || kind == ledger.KindRelabel || to == excise.Juice || to == excise.Spirits:
		return excise.LineOutOfClass, excise.LineIntoClass
	case from == excise.Spirits:
		return excise.LineOutOfClass, excise.LineFortified
	}
	return excise.LineUsedForBlend, excise.LineBlended
}

// lineOf returns the line of an entry in a tax class.
func lineOf(rules *excise.Rulebook, e *Entry) excise.Line {
	return rules.Line(excise.LineView{
		Lot: e.lot.view, Kind: string(e.Kind), Reason: e.Reason, Account: string(e.Account),
		Class: e.Group, OtherClass: e.Other, Litres: float64(e.Volume.Abs()) / float64(ledger.Litre),
	}, usualLine(e))
}
