package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/search"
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

// tracedWord takes a lot, or else a vessel, or else an attribute with its value, or else a value alone.
func (s *Site) tracedWord(typed string) (lineage.Question, string, error) {
	q, name, noLot := s.tracedLot(typed)
	if !mistake.Is(noLot) {
		return q, name, noLot
	}
	lots, err := s.Store.Subjects(ledger.SubjectLot)
	if err != nil || slices.ContainsFunc(lots, func(lot ledger.Subject) bool { return fold.Name(lot.Name) == fold.Name(typed) }) {
		return q, "", cmp.Or(err, noLot) // Several lots have that name.
	}
	if _, err := names.Vessel(s.Store, typed); !mistake.Is(err) {
		return s.tracedVessel(typed)
	}
	if strings.Contains(typed, "=") {
		return s.tracedAttributes([]string{typed})
	}
	whole, partial, err := s.lotValues(typed)
	if err != nil {
		return q, "", err
	}
	switch {
	case len(whole) == 1:
		return s.tracedAttributes(pairsOf(whole))
	case len(whole) > 1:
		return q, "", mistake.Wrong("%.100q is a value of several attributes: choose %s", typed, anyOf(whole))
	}
	if q, name, err := s.tracedVessel(typed); !mistake.Is(err) {
		return q, name, err
	}
	if len(partial) > 0 {
		return q, "", mistake.Missing("%w; or try %s", noLot, anyOf(partial))
	}
	return q, "", noLot
}

// mostValuesOffered keeps a question short enough to read.
const mostValuesOffered = 8

// OtherMeanings returns the attributes of lots that a bare word finds, other than those that were traced.
// A recall of "Grenache" must not stop at a lot of that name, or miss Grenache Blanc, without a word.
func (s *Site) OtherMeanings(typed string, traced lineage.Question) ([]ledger.Fact, error) {
	if strings.Contains(typed, "=") {
		return nil, nil
	}
	whole, partial, err := s.lotValues(typed)
	wasTraced := func(fact ledger.Fact) bool { return slices.Contains(traced.Attributes, fact) }
	return slices.DeleteFunc(slices.Concat(whole, partial), wasTraced), err
}

// lotValues returns the attributes of lots whose whole value is a typed text, and the first few others that a search for it finds.
// Values that differ only in case and accents come once.
func (s *Site) lotValues(typed string) (whole, partial []ledger.Fact, err error) {
	known, err := s.Store.LotFacts()
	wanted := search.For(typed)
	for _, fact := range known {
		same := func(other ledger.Fact) bool {
			return strings.EqualFold(other.Name, fact.Name) && alike(other.Value, fact.Value)
		}
		switch {
		case typed == "" || slices.ContainsFunc(whole, same):
		case alike(typed, fact.Value):
			whole = append(whole, fact)
		case len(partial) < mostValuesOffered && wanted.Finds("", fact.Value) && !slices.ContainsFunc(partial, same):
			partial = append(partial, fact)
		}
	}
	return whole, partial, err
}

func alike(a, b string) bool { return fold.Accents(a) == fold.Accents(b) }

func pairsOf(attributes []ledger.Fact) (pairs []string) {
	for _, fact := range attributes {
		pairs = append(pairs, fact.Name+"="+fact.Value)
	}
	return pairs
}

func anyOf(attributes []ledger.Fact) string {
	pairs := pairsOf(attributes)
	for i, pair := range pairs {
		pairs[i] = fmt.Sprintf("%.100q", pair)
	}
	return strings.Join(pairs, " or ")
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
		if value, err = s.valueOf(name, value); err != nil {
			return q, "", err
		}
		q.Attributes = append(q.Attributes, ledger.Fact{Name: name, Value: value})
		spoken = append(spoken, name+" "+value)
	}
	return q, strings.Join(spoken, " and "), nil
}

// valueOf takes a value that an attribute of lots has ever had, and returns it as the app spells it.
func (s *Site) valueOf(attribute, typed string) (string, error) {
	known, err := s.Store.LotFacts()
	if err != nil {
		return "", err
	}
	var values []string
	for _, fact := range known {
		if strings.EqualFold(fact.Name, attribute) {
			values = append(values, fact.Value)
		}
	}
	if at := slices.IndexFunc(values, func(value string) bool { return alike(typed, value) }); at >= 0 && !slices.Contains(values, typed) {
		return values[at], nil
	}
	return oneOf("the "+attribute, typed, values...)
}
