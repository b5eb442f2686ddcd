package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// format covers the facts of a close, and also how a basis becomes worksheets. A
// change that could move a figure needs a new format, with the old one kept working.
// Format 1 differs where the code asks for [Basis.formatOne].
const format = "2"

// The facts of a close event. A long text goes on in further facts of the same name.
const (
	factFormat   = "worksheets"
	factSeq      = facts.Stamp
	factHash     = "ledger_hash"
	factZone     = "timezone"
	factRules    = "rules"
	factRegister = "register"
	factOpen     = "open"
	factColumn   = "ttb." // and the class
)

// Closing returns the period as a close event has it.
func (f *Filing) Closing() ledger.Closing {
	return ledger.Closing{Period: f.Period.Name, From: f.Period.From.UTC(), Until: f.Period.Until.UTC()}
}

// Facts returns the rest of the filing, as the evidence of a close event.
func (f *Filing) Facts() (facts []ledger.Fact) {
	add := func(name, text string) {
		for text != "" {
			end := min(len(text), ledger.MaxTextBytes)
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end--
			}
			facts, text = append(facts, ledger.Fact{Name: name, Value: text[:end]}), text[end:]
		}
	}
	add(factFormat, format)
	add(factSeq, strconv.FormatInt(f.Seq, 10))
	add(factHash, f.Hash.String())
	add(factZone, f.Zone.String())
	add(factRules, f.Rules.Encode())
	for _, class := range f.Rules.ColumnNames() {
		add(factColumn+class, f.figures[class].encode())
	}
	add(factRegister, f.register)
	add(factOpen, strings.Join(f.Open, "\n"))
	return facts
}

func factsOf(e *ledger.Event) map[string]string {
	facts := map[string]string{}
	for _, fact := range e.Evidence.Facts {
		facts[fact.Name] += fact.Value
	}
	return facts
}

// ReadFiling returns what a close event filed.
func ReadFiling(store *projection.Store, e *ledger.Event) (*Filing, error) {
	if e.Closing == nil {
		return nil, fmt.Errorf("event %d is no close", e.Seq)
	}
	f := &Filing{
		Basis: Basis{Period: dates.Span{Name: e.Closing.Period, From: e.Closing.From, Until: e.Closing.Until}},
		Event: e.Seq, By: e.Operator, At: e.EventTime, figures: map[string]*Figures{},
	}
	if err := f.read(store, factsOf(e)); err != nil {
		return nil, fmt.Errorf("event %d closed %s, but what it filed cannot be read: %w", e.Seq, f.Period.Name, err)
	}
	return f, nil
}

func (f *Filing) read(store *projection.Store, facts map[string]string) error {
	f.formatOne = facts[factFormat] == "1"
	if facts[factFormat] != format && !f.formatOne {
		return fmt.Errorf("it has format %.20q, and this release reads up to format %s: use the release that wrote it, or a later one", facts[factFormat], format)
	}
	seq, err := strconv.ParseInt(facts[factSeq], 10, 64)
	if err != nil || seq < 1 || seq >= f.Event {
		return errors.New("it names no earlier event")
	}
	if f.Stamp, err = StampAt(store, seq); err != nil {
		return err
	}
	if f.Hash.String() != facts[factHash] {
		return fmt.Errorf("it was made from a ledger whose event %d had another hash; `cellar verify` checks this one", seq)
	}
	if f.Zone, err = time.LoadLocation(facts[factZone]); err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(facts[factRules]), &f.Rules); err != nil {
		return err
	}
	for _, class := range f.Rules.ColumnNames() {
		f.figures[class], err = decodeFigures(facts[factColumn+class], factorOf(f.Rules))
		if err != nil {
			return err
		}
	}
	f.register = facts[factRegister]
	f.Open = strings.FieldsFunc(facts[factOpen], func(r rune) bool { return r == '\n' })
	return nil
}

// encode gives the litres of each line that has any, as in "1=5000.000 31=5000.000".
func (c *Figures) encode() string {
	var lines []string
	for _, line := range excise.Lines() {
		if !line.IsTotal() && c[line].Volume != 0 {
			lines = append(lines, fmt.Sprintf("%d=%s", line, c[line].Volume))
		}
	}
	return strings.Join(lines, " ")
}

func decodeFigures(text string, by factor) (*Figures, error) {
	var c Figures
	for field := range strings.FieldsSeq(text) {
		number, litres, _ := strings.Cut(field, "=")
		line, _ := strconv.Atoi(number)
		volume, err := ledger.ParseLitres(litres)
		if err != nil || excise.Line(line).Title() == "" {
			return nil, fmt.Errorf("%.40q is not a line with its litres", field)
		}
		c[line].Volume = volume
	}
	c.complete(by)
	return &c, nil
}
