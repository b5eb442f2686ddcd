package translate

import (
	"container/list"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// vessel is a vessel's book, beside what the source stores for it.
type vessel struct {
	*subject `json:"-"`

	Holdings []holding `json:"holdings,omitempty"`
	// Corrected is the share of the book, from 0 to 1, that was brought to 20 °C.
	// The rest is assumed.
	Corrected float64 `json:"corrected,omitempty"`
	// Agreed is the temperature at which book and reading last agreed.
	Agreed *float64 `json:"agreed,omitempty"`
	// Doubt is the allowance for wine that has moved since, at other temperatures.
	Doubt ledger.Volume `json:"doubt,omitempty"`
	// Tolerated is how much the book is above the app because of the dip tolerance
	// or of events booked by hand, and not because of temperature.
	Tolerated ledger.Volume `json:"tolerated,omitempty"`
	// Counted says that a stock-take from a file has yet to be typed into the app.
	Counted bool `json:"counted,omitempty"`
	// Count is the latest of those, with what the app has since booked before it.
	Count dip            `json:"count,omitzero"`
	Probe *mapping.Probe `json:"probe,omitempty"`
	// Dips are the latest adjusts, which a late operation may have been part of.
	Dips   []dip  `json:"dips,omitempty"`
	Echoes []echo `json:"echoes,omitempty"`
	// Twice are the app's events whose voiding takes an adjust: those that it has on top
	// of a dip that had found them, and emptyings that made up for a correction.
	Twice  []dip         `json:"twice,omitempty"`
	Raised []FindingKind `json:"raised,omitempty"`
	// Last is its part in its latest movement, if pouring that back would not undo it.
	Last last `json:"last,omitzero"`
	// Rose is the latest time at which it got wine, in seconds since 1970.
	Rose int64 `json:"rose,omitempty"`
	// Hold is set while its rows are taken to be reloaded.
	Hold hold `json:"hold,omitempty"`
	// Work is set if it is no vessel of the app's, but holds the wine of a job.
	Work *work `json:"work,omitempty"`

	draft *draft
	// queue holds the legs that are not fully booked, in the source's order. open
	// holds those that an operation may still claim, and wanted the sides of the
	// operations that have yet to claim one; awaited is what those add up to.
	queue, open, wanted list.List
	awaited             ledger.Volume
}

// holding is one lot in one vessel. Its first three figures are in the source's
// terms, at the wine's own temperature, and each follows the one before.
type holding struct {
	Lot string `json:"lot,omitempty"`
	// Stored is what the source's rows add up to.
	Stored ledger.Volume `json:"stored,omitempty"`
	// Seen is Stored, as far as legs have been made of its changes.
	Seen ledger.Volume `json:"seen,omitempty"`
	// Gauge is Seen, as far as those legs have been booked.
	Gauge ledger.Volume `json:"gauge,omitempty"`
	// Book is the sum of the postings, at 20 °C.
	Book ledger.Volume `json:"book,omitempty"`
}

type dip struct {
	Time time.Time     `json:"time,omitzero"`
	Gap  ledger.Volume `json:"gap"`
	Seq  int64         `json:"seq"`
}

func (v *vessel) noteDip(d dip) { v.Dips = append(v.Dips[max(0, len(v.Dips)-dipsKept+1):], d) }

// portion is an amount of one lot.
type portion struct {
	Lot    string        `json:"lot,omitempty"`
	Volume ledger.Volume `json:"ml"`
}

func sum(portions []portion) (total ledger.Volume) {
	for _, p := range portions {
		total += p.Volume
	}
	return total
}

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

// holding returns a lot's holding, which is good until the next call.
func (v *vessel) holding(lot string) *holding {
	at := slices.IndexFunc(v.Holdings, func(h holding) bool { return h.Lot == lot })
	if at < 0 {
		at, v.Holdings = len(v.Holdings), append(v.Holdings, holding{Lot: lot})
	}
	return &v.Holdings[at]
}

func (v *vessel) prune() {
	v.Holdings = slices.DeleteFunc(v.Holdings, func(h holding) bool { return h == holding{Lot: h.Lot} })
}

func (v *vessel) total(of func(*holding) ledger.Volume) (total ledger.Volume) {
	for i := range v.Holdings {
		total += of(&v.Holdings[i])
	}
	return total
}

func (v *vessel) stored() ledger.Volume {
	return v.total(func(h *holding) ledger.Volume { return h.Stored })
}

func (v *vessel) gauge() ledger.Volume {
	return v.total(func(h *holding) ledger.Volume { return h.Gauge })
}

func (v *vessel) book() ledger.Volume {
	return v.total(func(h *holding) ledger.Volume { return h.Book })
}

func (v *vessel) regauge(by []portion) {
	for _, p := range by {
		v.holding(p.Lot).Gauge += p.Volume
	}
}

// post moves a vessel's gauge by some portions and its book by an amount, and
// returns the postings. The lots that moved share their book in proportion to
// their gauge. All lots do if none is named, or none of those has wine left.
func (t *Translator) post(v *vessel, moved []portion, amount ledger.Volume) []ledger.Posting {
	v.regauge(moved)
	var left ledger.Volume
	for _, p := range moved {
		left += v.holding(p.Lot).Gauge
	}
	if len(v.Holdings) == 0 {
		v.holding("")
	}
	var sharing []*holding
	var weights []ledger.Volume
	pool, weighed := amount, ledger.Volume(0)
	for i := range v.Holdings {
		if h := &v.Holdings[i]; left == 0 || slices.ContainsFunc(moved, func(p portion) bool { return p.Lot == h.Lot }) {
			sharing, weights = append(sharing, h), append(weights, h.Gauge)
			pool, weighed = pool+h.Book, weighed+h.Gauge
		}
	}
	books := weights
	if weighed == 0 {
		books[0] += pool
	} else {
		books = share.Out(pool, weights)
	}
	var postings []ledger.Posting
	for i, h := range sharing {
		if books[i] != h.Book {
			postings = append(postings, t.posting(v, h.Lot, books[i]-h.Book))
			h.Book = books[i]
		}
	}
	v.prune()
	t.unsaved.vessels[v] = struct{}{}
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

// Holdings returns every holding, by vessel id.
func (t *Translator) Holdings() []Holding {
	var all []Holding
	for _, s := range t.vessels.sorted() {
		for _, h := range t.vessel(s).Holdings {
			if s.vessel.Work != nil {
				h.Gauge = 0 // The app has no figure for it.
			}
			all = append(all, Holding{
				VesselID: s.ID, Vessel: s.Name, LotID: h.Lot, Lot: t.lotName(h.Lot),
				// What is too small to make a leg of counts as booked.
				Stored: h.Stored, Accounted: h.Gauge + h.Stored - h.Seen, Book: h.Book,
			})
		}
	}
	return all
}
