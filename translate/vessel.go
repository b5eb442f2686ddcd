package translate

import (
	"container/list"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// vessel is a vessel's book, beside what the source stores for it.
type vessel struct {
	*subject `json:"-"`

	book.Vessel

	// Opening is the event that opened it from the app, until a reading has borne that out.
	Opening int64 `json:"opening,omitempty"`
	// Counted says that a stock-take from a file has yet to be typed into the app.
	Counted bool `json:"counted,omitempty"`
	// Count is the latest of those, with what the app has since booked before it.
	Count dip            `json:"count,omitzero"`
	Probe *mapping.Probe `json:"probe,omitempty"`
	// Dips are the latest adjusts, which a late operation may have been part of.
	Dips    []dip            `json:"dips,omitempty"`
	Repeats []expectedRepeat `json:"echoes,omitempty"`
	// Twice are the app's events that cannot simply be reversed if the app voids them, since an
	// adjust depends on them: work that a dip had found before it was logged, and emptyings at which
	// an earlier correction was made up for.
	Twice  []dip         `json:"twice,omitempty"`
	Raised []FindingKind `json:"raised,omitempty"`
	// Last is the vessel's part in its latest movement, if that mixed or lost wine. Should the app
	// take the movement back, it is reversed, since pouring the wine back would not restore the lots.
	Last lastPart `json:"last,omitzero"`
	// Rose is the latest time at which it got wine, in seconds since 1970.
	Rose int64 `json:"rose,omitempty"`
	// Hold is set while its rows are taken to be reloaded.
	Hold hold `json:"hold,omitempty"`
	// Work is set if it is no vessel of the app's, but holds the wine of a job.
	Work *work `json:"work,omitempty"`

	// ungauged says that the state was rebuilt, and no event tells what the app had in it.
	ungauged bool
	// unsaved says that it is among the translator's unsaved vessels.
	unsaved bool
	draft   *draft
	// queue holds the legs that are not fully booked, in the source's order. open
	// holds those that an operation may still claim, and wanted the sides of the
	// operations that have yet to claim one; awaited is what those add up to.
	queue, open, wanted list.List
	awaited             ledger.Volume
}

type dip struct {
	Time time.Time     `json:"time,omitzero"`
	Gap  ledger.Volume `json:"gap"`
	Seq  int64         `json:"seq"`
}

func (v *vessel) noteDip(d dip) { v.Dips = append(v.Dips[max(0, len(v.Dips)-dipsKept+1):], d) }

func (t *Translator) vessel(s *subject) *vessel {
	if s.vessel == nil {
		s.vessel = &vessel{subject: s}
	}
	return s.vessel
}

func (t *Translator) vesselByID(id string) *vessel {
	if s := t.vessels.byID[id]; s != nil {
		return t.vessel(s)
	}
	return nil
}

// post is [book.Vessel.Post], with the names that postings carry.
func (t *Translator) post(v *vessel, moved []book.Portion, amount ledger.Volume) []ledger.Posting {
	return t.appendPosted(nil, v, moved, amount)
}

func (t *Translator) appendPosted(postings []ledger.Posting, v *vessel, moved []book.Portion, amount ledger.Volume) []ledger.Posting {
	for _, p := range v.Post(moved, amount) {
		postings = append(postings, t.posting(v, p.Lot, p.Volume))
	}
	t.touchVessel(v)
	return postings
}

func (t *Translator) posting(v *vessel, lot string, volume ledger.Volume) ledger.Posting {
	return ledger.Posting{
		Account: ledger.AccountVessel, VesselID: v.ID, Vessel: v.Name, LotID: lot, Lot: t.lotName(lot), Volume: volume,
	}
}

// Holding is one lot in one vessel, as the translator has it.
type Holding struct {
	VesselID, Vessel, LotID, Lot string
	// Stored is what the source's remembered rows add up to, and Accounted how
	// much of that has been booked. They differ while a change waits in the window.
	Stored, Accounted ledger.Volume
	// Book is at 20 °C. It differs from Accounted by what is known: temperature,
	// gaps within the tolerances, and events booked by hand.
	Book ledger.Volume
}

// Book returns what a vessel holds by the ledger.
func (t *Translator) Book(vesselID string) ledger.Volume {
	if v := t.vesselByID(vesselID); v != nil {
		return v.Book()
	}
	return 0
}

// Holdings returns every holding, by vessel id.
func (t *Translator) Holdings() (all []Holding) {
	for _, s := range t.vessels.sorted() {
		all = append(all, t.HoldingsIn(s.ID)...)
	}
	return all
}

// HoldingsIn returns those of one vessel.
func (t *Translator) HoldingsIn(vesselID string) (all []Holding) {
	v := t.vesselByID(vesselID)
	if v == nil {
		return nil
	}
	for _, h := range v.All() {
		if v.Work != nil {
			h.Gauge = 0 // The app has no figure for it.
		}
		all = append(all, Holding{
			VesselID: v.ID, Vessel: v.Name, LotID: h.Lot, Lot: t.lotName(h.Lot),
			// What is too small to make a leg of counts as booked.
			Stored: h.Stored, Accounted: h.Gauge + h.Stored - h.Seen, Book: h.Book,
		})
	}
	return all
}
