package translate

import (
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
)

// measured reports whether a movement between vessels fails to add up to the
// millilitre, as figures that the app worked out would.
func (m *movement) measured() bool {
	left := m.Loss
	for _, s := range m.Sides {
		left += s.Amount + s.Replaced
	}
	return m.has(from) && m.has(to) && !equal(left, 0)
}

// forBook describes a side to package book.
func (t *Translator) forBook(s *side) book.Side {
	described := book.Side{Vessel: &s.vessel.Vessel, Wine: t.wine(s.leg), Amount: s.Amount + s.Replaced}
	if s.movement.Metered && !equal(s.Amount, s.Want) && book.Sum(s.leg.Lots) == s.Amount {
		described.Metered = &s.Want
	}
	return described
}

// drawFrom posts what leaves a vessel.
func (t *Translator) drawFrom(s *side, drawn *book.Pour, e *ledger.Event) {
	v, l := s.vessel, s.leg
	t.restate(l, e, nil)
	source := t.forBook(s)
	amount := drawn.Draw(source)
	if source.Empties() {
		v.settleRepeats()
	}
	e.Postings = t.appendPosted(e.Postings, v, l.draw(s.Amount, l.unbooked == 1, ""), amount)
	l.cite(e)
}

// pourInto posts what arrives, as a lot where the legs show none. It returns how much
// of that only replaced evaporation.
func (t *Translator) pourInto(arriving []*side, drawn *book.Pour, lot string, e *ledger.Event) (replaced ledger.Volume) {
	targets := make([]book.Side, len(arriving))
	for i, s := range arriving {
		targets[i] = t.forBook(s)
	}
	for i, part := range drawn.Share(targets) {
		s := arriving[i]
		v, l := s.vessel, s.leg
		l.cite(e)
		if s.Replaced != 0 {
			e.Postings = append(e.Postings, t.posting(v, l.mainLot(), part.Volume), t.posting(v, l.mainLot(), -part.Volume))
			replaced += part.Volume
			continue
		}
		if v.Book() != 0 {
			t.restate(l, e, nil)
		}
		amount := drawn.Fill(targets[i], part)
		e.Postings = t.appendPosted(e.Postings, v, l.draw(s.Amount, l.unbooked == 1, lot), amount)
	}
	return replaced
}
