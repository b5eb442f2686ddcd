package report

import (
	"cmp"

	"github.com/cellarledger/cellarledger/ledger"
)

// Line is a line of Part I, Section A of the form.
type Line int

// The lines that the worksheet fills by itself. The form leaves 10, 11, 24 and 25 to be written in.
const (
	lineOpening        Line = 1
	lineFermented      Line = 2
	lineFortified      Line = 4
	lineBlended        Line = 5
	lineReceived       Line = 7
	lineDumped         Line = 8
	lineGains          Line = 9
	lineThermalGain    Line = 10
	lineIntoClass      Line = 11
	lineTotalIn        Line = 12
	lineBottled        Line = 13
	lineTransferred    Line = 15
	lineUsedForBlend   Line = 20
	lineUsedForBubbles Line = 22
	lineTested         Line = 23
	lineThermalLoss    Line = 24
	lineOutOfClass     Line = 25
	lineLosses         Line = 29
	lineShortages      Line = 30
	lineClosing        Line = 31
	lineTotalOut       Line = 32
)

var titles = [lineTotalOut + 1]string{
	1:  "On hand at the beginning",
	2:  "Produced by fermentation",
	3:  "Produced by sweetening",
	4:  "Produced by addition of wine spirits",
	5:  "Produced by blending",
	6:  "Produced by amelioration",
	7:  "Received in bond",
	8:  "Bottled wine dumped to bulk",
	9:  "Inventory gains",
	10: "Correction to 20 °C, gain",
	11: "Changed from another class",
	12: "Total",
	13: "Bottled",
	14: "Removed taxpaid",
	15: "Transfers in bond",
	16: "Removed for distilling material",
	17: "Removed to a vinegar plant",
	18: "Used for sweetening",
	19: "Used for addition of wine spirits",
	20: "Used for blending",
	21: "Used for amelioration",
	22: "Used for effervescent wine",
	23: "Used for testing",
	24: "Correction to 20 °C, loss",
	25: "Changed to another class",
	29: "Losses other than inventory",
	30: "Inventory losses",
	31: "On hand at the end",
	32: "Total",
}

// Lines returns the worksheet's lines, in order.
func Lines() (lines []Line) {
	for line := range Line(len(titles)) {
		if line.Title() != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// Title is empty for a line that the worksheet does not have.
func (l Line) Title() string {
	if l < 0 || l > lineTotalOut {
		return ""
	}
	return titles[l]
}

// IsTotal reports whether the line adds up those above it.
func (l Line) IsTotal() bool { return l == lineTotalIn || l == lineTotalOut }

// IsStock reports whether the line is what was on hand.
func (l Line) IsStock() bool { return l == lineOpening || l == lineClosing }

// Inward reports whether the line is in the form's upper half.
func (l Line) Inward() bool { return l <= lineTotalIn }

// moves reports whether the line is wine in or out, not a stock or a total.
func (l Line) moves() bool { return l.Title() != "" && !l.IsStock() && !l.IsTotal() }

// total returns the line that adds this one up.
func (l Line) total() Line {
	if l.Inward() {
		return lineTotalIn
	}
	return lineTotalOut
}

var (
	inwardLines = map[ledger.Account]Line{
		ledger.AccountSupply: lineReceived, ledger.AccountDispatch: lineReceived,
		ledger.AccountFinishedGoods: lineDumped, ledger.AccountThermal: lineThermalGain,
	}
	outwardLines = map[ledger.Account]Line{
		ledger.AccountSupply: lineTransferred, ledger.AccountDispatch: lineTransferred, ledger.AccountFinishedGoods: lineBottled,
		ledger.AccountLab: lineTested, ledger.AccountVariance: lineShortages, ledger.AccountThermal: lineThermalLoss,
	}
)

// usualLine is an entry's line where no rule names another.
func usualLine(e *Entry) Line {
	switch {
	case e.Account == ledger.AccountOpening:
		return lineOpening
	case e.Other == "" && e.Volume > 0:
		return cmp.Or(inwardLines[e.Account], lineGains)
	case e.Other == "":
		return cmp.Or(outwardLines[e.Account], lineLosses)
	case e.Volume > 0:
		_, in := crossingLines(e.Kind, e.Other, e.Group)
		return in
	}
	out, _ := crossingLines(e.Kind, e.Group, e.Other)
	return out
}

// crossingLines says where wine leaves one class and enters another.
func crossingLines(kind ledger.Kind, from, to string) (out, in Line) {
	effervescent := func(class string) bool { return class == sparkling || class == carbonated }
	switch {
	case from == juice:
		return lineOutOfClass, lineFermented
	case effervescent(to) && !effervescent(from) && from != spirits:
		return lineUsedForBubbles, lineFermented
	case kind == ledger.KindDescribe || kind == ledger.KindRelabel || to == juice || to == spirits:
		return lineOutOfClass, lineIntoClass
	case from == spirits:
		return lineOutOfClass, lineFortified
	}
	return lineUsedForBlend, lineBlended
}
