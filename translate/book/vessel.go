package book

import (
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

// Vessel is one vessel's book. It is saved as JSON in the writer's state.
type Vessel struct {
	Holdings []Holding `json:"holdings,omitempty"`
	// Corrected is the share of the book, from 0 to 1, that was brought to 20 °C.
	// The rest is assumed.
	Corrected float64 `json:"corrected,omitempty"`
	// Agreed is the temperature at which book and reading last agreed.
	Agreed *float64 `json:"agreed,omitempty"`
	// Doubt is how far the next reading may be off the book merely because wine of another
	// temperature has come or gone since.
	Doubt ledger.Volume `json:"doubt,omitempty"`
	// Tolerated is how much the book is above the app because of the dip tolerance
	// or of events booked by hand, and not because of temperature.
	Tolerated ledger.Volume `json:"tolerated,omitempty"`
}

// Holding is one lot in one vessel. When the app changes its volume, the change goes through
// three stages, and the first three figures say how far it has come. They are in the app's
// litres, at the wine's own temperature, and are equal while nothing waits.
type Holding struct {
	Lot string `json:"lot,omitempty"`
	// Stored is what the app's rows add up to now.
	Stored ledger.Volume `json:"stored,omitempty"`
	// Seen leaves out the changes of a transaction that has not ended yet.
	Seen ledger.Volume `json:"seen,omitempty"`
	// Gauge also leaves out the changes that wait in the pairing window to be booked.
	Gauge ledger.Volume `json:"gauge,omitempty"`
	// Book is the sum of the postings, at 20 °C.
	Book ledger.Volume `json:"book,omitempty"`
}

// Portion is an amount of one lot.
type Portion struct {
	Lot    string        `json:"lot,omitempty"`
	Volume ledger.Volume `json:"ml"`
}

// Sum adds portions up.
func Sum(portions []Portion) (total ledger.Volume) {
	for _, p := range portions {
		total += p.Volume
	}
	return total
}

// Volumes returns the volume of each portion.
func Volumes(portions []Portion) []ledger.Volume {
	volumes := make([]ledger.Volume, len(portions))
	for i, p := range portions {
		volumes[i] = p.Volume
	}
	return volumes
}

// Holding returns a lot's holding, which is good until the next call.
func (v *Vessel) Holding(lot string) *Holding {
	at := slices.IndexFunc(v.Holdings, func(h Holding) bool { return h.Lot == lot })
	if at < 0 {
		at, v.Holdings = len(v.Holdings), append(v.Holdings, Holding{Lot: lot})
	}
	return &v.Holdings[at]
}

// Prune drops the holdings that have nothing left.
func (v *Vessel) Prune() {
	v.Holdings = slices.DeleteFunc(v.Holdings, func(h Holding) bool { return h == Holding{Lot: h.Lot} })
}

// Total adds up the holdings.
func (v *Vessel) Total() (total Holding) {
	for _, h := range v.Holdings {
		total.Stored += h.Stored
		total.Seen += h.Seen
		total.Gauge += h.Gauge
		total.Book += h.Book
	}
	return total
}

// Gauge is the app's figure, as far as it has been booked.
func (v *Vessel) Gauge() ledger.Volume { return v.Total().Gauge }

// Book is the ledger's figure.
func (v *Vessel) Book() ledger.Volume { return v.Total().Book }

// Regauge moves the gauge, and leaves the book alone.
func (v *Vessel) Regauge(by []Portion) {
	for _, p := range by {
		v.Holding(p.Lot).Gauge += p.Volume
	}
}

// Post moves the gauge by some portions and the book by an amount, and returns how each
// lot's book changed. The lots that moved share their book in proportion to their
// gauge. All lots do if none is named, or none of those has wine left.
func (v *Vessel) Post(moved []Portion, amount ledger.Volume) (posted []Portion) {
	v.Regauge(moved)
	var left ledger.Volume
	for _, p := range moved {
		left += v.Holding(p.Lot).Gauge
	}
	if len(v.Holdings) == 0 {
		v.Holding("")
	}
	var sharing []*Holding
	var weights []ledger.Volume
	pool, weighed := amount, ledger.Volume(0)
	for i := range v.Holdings {
		h := &v.Holdings[i]
		if left == 0 || slices.ContainsFunc(moved, func(p Portion) bool { return p.Lot == h.Lot }) {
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
	for i, h := range sharing {
		if books[i] != h.Book {
			posted = append(posted, Portion{h.Lot, books[i] - h.Book})
			h.Book = books[i]
		}
	}
	v.Prune()
	return posted
}
