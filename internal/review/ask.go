package review

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

// Ask is a correction as someone types it.
type Ask struct {
	Line
	Reverses int64 `json:"reverses,omitempty"`
	// Lines make it a work order. Its own time, reason and operator then hold for each line that has none.
	Lines []Line `json:"lines,omitempty"`
	// Rationale is for who approves. It and the reason each stand in for the other.
	Rationale string `json:"rationale,omitempty"`
	// Preview, if set, is that of the dry run which a correction must still match.
	Preview string `json:"preview,omitempty"`
}

// Line is one movement, or a reason for an adjust.
type Line struct {
	Kind ledger.Kind `json:"kind,omitempty" jsonschema:"What was done, such as transfer, top, rack or loss"`
	From string      `json:"from,omitempty" jsonschema:"The exact name or id of the vessel that the wine left"`
	To   string      `json:"to,omitempty" jsonschema:"The exact name or id of the vessel that the wine went to"`

	Sources      []Share `json:"sources,omitempty" jsonschema:"In place of from, several vessels. Without any litres they are emptied"`
	Destinations []Share `json:"destinations,omitempty" jsonschema:"In place of to, several vessels. Those without litres are filled in turn, or topped to the bung"`
	FromGroup    string  `json:"from_group,omitempty" jsonschema:"In place of from, all vessels of this group"`
	ToGroup      string  `json:"to_group,omitempty" jsonschema:"In place of to, all vessels of this group"`

	Lot    string           `json:"lot,omitempty" jsonschema:"The lot of wine that is received into an empty vessel"`
	NewLot *proposal.NewLot `json:"new_lot,omitempty" jsonschema:"In its place, a lot that the ledger does not have yet"`
	Litres units.Typed      `json:"litres,omitempty" jsonschema:"Litres at 20 °C in all, with at most three decimals; or a text with a unit, such as 10 gal; or all, which empties the vessel. Without it: all of the adjust that it explains"`
	Loss   units.Typed      `json:"loss_litres,omitempty" jsonschema:"Litres that left on top of those, and did not arrive"`

	At       string  `json:"at,omitempty" jsonschema:"When the work was done: a time, a date or now. Without it: before the dip that it explains, or else now"`
	Explains []int64 `json:"explains,omitempty" jsonschema:"The seq of the adjust whose place it takes, at most one for each vessel. Without it and at: a vessel's last change, if that is an unexplained gap which covers it"`
	Again    bool    `json:"again,omitempty" jsonschema:"It is further work, though the ledger has a like movement"`
	Reason   string  `json:"reason,omitempty" jsonschema:"A few words for the event itself. Without it: the rationale"`
	Operator string  `json:"operator,omitempty" jsonschema:"Who did the work, if you know"`
}

// Share is one of several vessels of a movement.
type Share struct {
	Vessel string      `json:"vessel" jsonschema:"Its exact name or id"`
	Litres units.Typed `json:"litres,omitempty" jsonschema:"What left it or went into it, if that is known"`
}

// Author is who asks.
type Author struct {
	Name  string
	Agent bool
}

// id is the same for the same ask by one author on one day, so that a retry is no second proposal.
func (a Ask) id(by Author, day string) string {
	a.Preview = ""
	text, _ := json.Marshal(a) // Plain data cannot fail.
	return ledger.NewID(by.Name, 0, day+string(text), 0)[:16]
}

// The most that one proposal may have.
const (
	mostLines   = 100
	mostVessels = 2000
)

func (a Ask) check(by Author) error {
	order := Line{At: a.At, Reason: a.Reason, Operator: a.Operator, Again: a.Again}
	switch {
	case strings.TrimSpace(by.Name) == "" || strings.EqualFold(by.Name, proposal.Bridge):
		return mistake.Wrong("a correction needs the name of who makes it")
	case strings.TrimSpace(a.Reason+a.Rationale) == "":
		return mistake.Wrong("a correction needs a reason or rationale: say what happened, or how you know")
	case len(a.Lines) > mostLines:
		return mistake.Wrong("a work order may have %d lines: divide it", mostLines)
	case len(a.Lines) > 0 && (a.Reverses != 0 || a.Kind != "" && a.Kind != proposal.WorkOrder || !reflect.DeepEqual(a.withoutKind(), order)):
		return mistake.Wrong("a work order has its kinds, vessels and volumes in its lines; only at, reason, operator and again may stand beside them")
	}
	return checkTexts(a.Rationale, a.Preview, by.Name)
}

func (l Line) withoutKind() Line {
	l.Kind = ""
	return l
}

func checkTexts(texts ...string) error {
	for _, text := range texts {
		if len(text) > ledger.MaxTextBytes {
			return mistake.Wrong("%.30q… is too long: a text may have %d bytes", text, ledger.MaxTextBytes)
		}
	}
	return nil
}

// check holds a line, with the event that it reverses or 0, to what its kind allows.
func (l Line) check(reverses int64) error {
	if err := checkTexts(string(l.Kind), l.From, l.To, l.FromGroup, l.ToGroup, l.Lot, l.At, l.Reason, l.Operator); err != nil {
		return err
	}
	moves := l.Kind != ledger.KindReversal && l.Kind != ledger.KindAdjust
	placed := l.From+l.To+l.FromGroup+l.ToGroup+l.Lot+l.At != "" || len(l.Sources)+len(l.Destinations) > 0
	switch {
	case l.Litres < 0 || l.Loss < 0 || slices.ContainsFunc(slices.Concat(l.Sources, l.Destinations), func(s Share) bool { return s.Litres < 0 }):
		return mistake.Wrong("the volume must be above zero")
	case l.Loss == units.All || slices.ContainsFunc(l.Destinations, func(s Share) bool { return s.Litres == units.All }):
		return mistake.Wrong(`"all" is what a vessel held: give it for the movement, or for a vessel that the wine left`)
	case l.Litres == units.All && len(l.Explains) == 0 && l.From+l.FromGroup == "" && len(l.Sources) == 0:
		return mistake.Wrong(`"all" needs the vessel that it empties`)
	case max(len(l.Explains), len(l.Sources)+len(l.Destinations)) > mostVessels:
		return mistake.Wrong("a movement may have %d vessels: divide it", mostVessels)
	case l.Kind == "":
		return mistake.Wrong("say which kind of movement it is: %s", strings.Join(ledger.Movements(), ", "))
	case (l.Kind == ledger.KindReversal) != (reverses != 0):
		return mistake.Wrong("a reversal names the event that it reverses, and no other kind does")
	case !moves && (placed || l.Loss != 0 || l.Kind == ledger.KindReversal && l.Litres != 0):
		return mistake.Wrong("only a movement has vessels, a lot, a time or a loss of its own: give its kind, or leave those out")
	case l.From != "" && (l.FromGroup != "" || len(l.Sources) > 0) || l.To != "" && (l.ToGroup != "" || len(l.Destinations) > 0):
		return mistake.Wrong("give each side of a movement as one vessel, or else as several vessels or a group")
	case (l.Lot != "" || l.NewLot != nil) && l.Kind != ledger.KindReceive:
		return mistake.Wrong("only a receive takes a lot; other wine keeps its own")
	case l.NewLot != nil:
		return checkNewLot(l)
	}
	return nil
}

const mostAttributes = 32

func checkNewLot(l Line) error {
	lot := l.NewLot
	switch {
	case l.Lot != "" || strings.TrimSpace(lot.Name) == "" || strings.ContainsFunc(lot.Name, unicode.IsControl):
		return mistake.Wrong("give either a lot that the ledger has, or a new one with its name")
	case lot.Alcohol != nil && (*lot.Alcohol < 0 || *lot.Alcohol > 100):
		return mistake.Wrong("a lot's alcohol is in per cent by volume, from 0 to 100")
	case len(lot.Attributes) > mostAttributes:
		return mistake.Wrong("a lot may have %d attributes", mostAttributes)
	}
	return checkTexts(slices.Concat([]string{lot.Name}, slices.Collect(maps.Keys(lot.Attributes)), slices.Collect(maps.Values(lot.Attributes)))...)
}
