package proposal

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/ledger"
)

// nameIndex finds the vessels, or the lots, by what a file calls them.
type nameIndex struct {
	of     ledger.SubjectType
	byID   map[string]*ledger.Subject
	byName map[string][]*ledger.Subject
}

func newNameIndex(of ledger.SubjectType, subjects []ledger.Subject) *nameIndex {
	r := &nameIndex{of: of, byID: map[string]*ledger.Subject{}, byName: map[string][]*ledger.Subject{}}
	for i := range subjects {
		r.enter(&subjects[i])
	}
	return r
}

func (r *nameIndex) enter(s *ledger.Subject) {
	r.byID[s.ID], r.byName[fold.Name(s.Name)] = s, append(r.byName[fold.Name(s.Name)], s)
}

// find returns nil for a name that fits nothing. Of several that fit, it prefers one that is still listed.
func (r *nameIndex) find(name string) (found *ledger.Subject, several bool) {
	if s := r.byID[name]; s != nil {
		return s, false
	}
	called := r.byName[fold.Name(name)]
	if len(called) == 0 {
		return nil, false
	}
	return called[max(0, slices.IndexFunc(called, func(s *ledger.Subject) bool { return !s.Removed }))], len(called) > 1
}

// create makes a subject that has yet to be described.
func (r *nameIndex) create(name string) *ledger.Subject {
	id := ledger.Cut("name/" + name)
	for n := 2; r.byID[id] != nil; n++ {
		id = ledger.Cut("name/" + name + "#" + strconv.Itoa(n))
	}
	s := &ledger.Subject{Type: r.of, ID: id, Name: ledger.Cut(name), Removed: true}
	r.enter(s)
	return s
}

// mostSuggested is how many wrong names get the nearest right ones, each of which takes a pass over all.
const mostSuggested = 50

// vesselFor finds the vessel of a row. Only an opening file makes vessels, and only while no source lists them.
func (c *counter) vesselFor(counted *Counted) (*ledger.Subject, error) {
	vessels := c.listed[ledger.SubjectVessel]
	s, several := vessels.find(counted.Name)
	switch {
	case s == nil && c.Purpose == Opening && !c.sourced:
		s = vessels.create(counted.Name)
	case s == nil && len(c.Problems) >= mostSuggested:
		return nil, fmt.Errorf("there is no vessel %.100q", counted.Name)
	case s == nil || several:
		found, err := names.Vessel(c.store, counted.Name)
		if err != nil {
			return nil, err
		}
		s = vessels.byID[found.ID]
	}
	if c.Purpose == Opening {
		c.describe(s, ledger.Subject{Class: ledger.Cut(counted.Class), Capacity: counted.Capacity})
	}
	return s, nil
}

// describeLots finds or makes the lots of a count, before any vessel is booked.
func (c *counter) describeLots() {
	lots := c.listed[ledger.SubjectLot]
	for _, given := range c.Lots {
		s, _ := lots.find(given.Name)
		isNew := s == nil
		if isNew {
			s = lots.create(given.Name)
			if c.sourced {
				c.NewLots = append(c.NewLots, s.Name)
			}
		}
		if isNew || c.Purpose == Opening {
			c.describe(s, given)
		}
	}
}

// describe books what a file says of a subject, where the app says nothing.
func (c *counter) describe(s *ledger.Subject, given ledger.Subject) {
	said := cmp.Or(c.byApp[subjectKey{s.Type, s.ID}].Subject, &ledger.Subject{Type: s.Type, ID: s.ID, Name: s.Name})
	if c.Add {
		given = facts.Fill(given, *s)
	}
	c.redescribe(s, facts.Fill(*said, given))
}

func (c *counter) redescribe(s *ledger.Subject, said ledger.Subject) {
	if !facts.Equal(*s, said) {
		if key := (subjectKey{s.Type, s.ID}); c.byApp[key].Subject == s {
			c.byApp[key] = description{new(*s), c.byApp[key].seq}
		}
		*s = said
		c.gathered = append(c.gathered, ledger.Event{Kind: ledger.KindDescribe, Basis: ledger.Stated, Operator: c.By, EventTime: c.At, Subject: &said})
	}
}

// lotsOf returns a vessel's rows as postings of what was measured.
func (c *counter) lotsOf(v *vessel, counted *Counted) (lots []ledger.Posting) {
	for _, part := range counted.Parts {
		posting := v.posting("", "", part.Measured)
		if lot, _ := c.listed[ledger.SubjectLot].find(part.Lot); lot != nil && part.Lot != "" {
			posting.LotID, posting.Lot = lot.ID, lot.Name
		}
		lots = add(lots, posting)
	}
	return lots
}

// alcohol is the mean strength of the lots whose strength is known, or nil.
func (c *counter) alcohol(lots []ledger.Posting) *float64 {
	var ethanol, whole float64
	for _, p := range positive(lots) {
		if lot := c.listed[ledger.SubjectLot].byID[p.LotID]; lot != nil && lot.Alcohol != nil {
			ethanol, whole = ethanol+*lot.Alcohol*float64(p.Volume), whole+float64(p.Volume)
		}
	}
	if whole == 0 {
		return nil
	}
	return new(ethanol / whole)
}
