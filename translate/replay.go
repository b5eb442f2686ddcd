package translate

import (
	"cmp"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// Replay says how much of the logged past a mapping reproduces.
type Replay struct {
	// Rows are those that state work, and First is the time of the earliest that has one.
	Rows  int
	First time.Time
	// Undated of them have no time. Unknown counts those whose code has no kind, by code.
	Undated int
	Unknown map[string]int
	// Unreadable rows state nothing, and Why is what is wrong with the first.
	Unreadable int
	Why        string
	// Vessels have wine or logged work. The work leads to the volume of Exact of them, and to within a dip of Near more.
	Vessels, Exact, Near int
	// Unexplained is how far the work leaves them from their volumes, in all.
	Unexplained ledger.Volume
}

// Replay adds up the app's logs from their first row, and holds that against the stored
// volumes. It is for a rehearsal, after its first snapshot: it may describe vessels.
func (t *Translator) Replay(past Past) (Replay, error) {
	t.now = &commit{Time: t.progress.Captured}
	defer t.forgetDrafts()
	o, r := t.readPast(past), Replay{Unknown: map[string]int{}}
	o.each(r.count)
	courses := o.courses(time.Time{}, func(*oldJob) {})
	for _, s := range t.vessels.sorted() {
		v := t.vessel(s)
		c := cmp.Or(courses[v], &course{})
		r.compare(c, v.Total().Stored)
	}
	return r, t.err
}

func (r *Replay) count(row *oldRow) {
	switch {
	case row.err != nil:
		r.Unreadable++
		r.Why = cmp.Or(r.Why, fmt.Sprintf("row %s of %s: %s", row.name.key, row.name.table, row.err))
		return
	case row.Code == "":
		return
	case row.at.IsZero():
		r.Undated++
	case r.First.IsZero():
		r.First = row.at
	}
	r.Rows++
	if row.Kind == "" && row.Reverses == "" && (len(r.Unknown) < mostCodes || r.Unknown[row.Code] > 0) {
		r.Unknown[row.Code]++
	}
}

// mostCodes bounds the unknown codes that are kept, should `kind` name a column of prose.
const mostCodes = 1000

func (r *Replay) compare(c *course, stored ledger.Volume) {
	if c.moved == 0 && stored == 0 {
		return
	}
	gap := (stored - c.start - c.net).Abs()
	r.Vessels, r.Unexplained = r.Vessels+1, r.Unexplained+gap
	switch {
	case gap <= roundings:
		r.Exact++
	case gap <= share.Scale(c.highest, dipShare):
		r.Near++
	}
}

// roundings is what converting each row of a long log to millilitres may add up to.
const roundings = ledger.Litre / 10

// Failures makes the translator note how the mapping's expressions fare in the snapshot under way, and after it until stop is called.
func (t *Translator) Failures() (failures mapping.Failures, stop func()) {
	t.mirror.Failures = mapping.Failures{}
	return t.mirror.Failures, func() { t.mirror.Failures = nil }
}
