package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

// traced returns the question about the chosen wine, in the direction that suits it best, and what to call that wine.
func (s *Site) traced(p TraceParams) (q lineage.Question, name string, err error) {
	choices := 0
	for _, given := range []bool{len(p.Wine) > 0, p.Lot != "", p.Attributes != "", p.Vessel != "", p.Seq != 0} {
		if given {
			choices++
		}
	}
	switch {
	case choices != 1:
		return q, "", mistake.Wrong("say which wine to trace, by just one of these: a lot, attributes such as variety=Grenache, %s or %s", s.param("vessel"), s.param("seq"))
	case p.Lot != "":
		return s.tracedLot(p.Lot)
	case p.Attributes != "":
		return s.tracedAttributes(strings.Split(p.Attributes, ";"))
	case p.Vessel != "":
		return s.tracedVessel(p.Vessel)
	case p.Seq != 0:
		e, err := s.event(p.Seq)
		cameIn := e.Kind == ledger.KindReceive || e.Kind == ledger.KindOpeningBalance
		return lineage.Question{Seq: p.Seq, Backwards: !cameIn}, fmt.Sprintf("event %d (%s)", p.Seq, e.Kind), err
	case len(p.Wine) > 1:
		return s.tracedAttributes(p.Wine)
	}
	return s.tracedWord(p.Wine[0])
}

// tracedWord takes a lot, or else a vessel, or else an attribute with its value.
func (s *Site) tracedWord(typed string) (lineage.Question, string, error) {
	q, name, noLot := s.tracedLot(typed)
	if !mistake.Is(noLot) {
		return q, name, noLot
	}
	lots, err := s.Store.Subjects(ledger.SubjectLot)
	if err != nil || slices.ContainsFunc(lots, func(lot ledger.Subject) bool { return fold.Name(lot.Name) == fold.Name(typed) }) {
		return q, "", cmp.Or(err, noLot) // Several lots have that name.
	}
	if q, name, err := s.tracedVessel(typed); !mistake.Is(err) {
		return q, name, err
	}
	if strings.Contains(typed, "=") {
		return s.tracedAttributes([]string{typed})
	}
	for _, lot := range lots {
		for _, fact := range lot.Attributes {
			if typed != "" && strings.EqualFold(fact.Value, typed) {
				return q, "", mistake.Missing("there is no lot %.100q; try %q", typed, fact.Name+"="+fact.Value)
			}
		}
	}
	return q, "", noLot
}

func (s *Site) tracedLot(typed string) (lineage.Question, string, error) {
	id, err := names.Lot(s.Store, typed)
	if err != nil {
		return lineage.Question{}, "", err
	}
	lot, err := s.Store.Subject(ledger.SubjectLot, id)
	return lineage.Question{LotID: id}, cmp.Or(lot.Name, id), err
}

func (s *Site) tracedVessel(typed string) (lineage.Question, string, error) {
	vessel, err := s.vessel(typed)
	return lineage.Question{VesselID: vessel.ID, Backwards: true}, vessel.Name, err
}

func (s *Site) tracedAttributes(pairs []string) (q lineage.Question, name string, err error) {
	var spoken []string
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if name == "" || value == "" {
			return q, "", mistake.Wrong("%.60q is not like variety=Grenache: give one lot, or attributes with their values", pair)
		} else if lineage.Attribute(q.Attributes, name) != "" {
			return q, "", mistake.Wrong("%.60q is given twice, and a lot has only one: trace each value by itself", name)
		}
		if name, err = s.attribute("an attribute", name); err != nil {
			return q, "", err
		}
		values, err := s.valuesOf(name)
		if err != nil {
			return q, "", err
		}
		if value, err = oneOf("the "+name, value, values...); err != nil {
			return q, "", err
		}
		q.Attributes = append(q.Attributes, ledger.Fact{Name: name, Value: value})
		spoken = append(spoken, name+" "+value)
	}
	return q, strings.Join(spoken, " and "), nil
}
