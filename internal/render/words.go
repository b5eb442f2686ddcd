package render

import (
	"cmp"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/habits"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/query/losses"
	"github.com/cellarledger/cellarledger/ledger"
)

// Words gives the tables' wording to a view that is laid out elsewhere.
type Words struct {
	Zone *time.Location
	Unit units.Display
}

func (w Words) output() Output { return Output{Zone: w.Zone, Unit: w.Unit} }

// Summary says in a few words what an event is about.
func (w Words) Summary(e *ledger.Event) string {
	_, what := w.output().summary(e)
	return what
}

// Moved is how much wine an event moved.
func (w Words) Moved(e *ledger.Event) ledger.Volume {
	return cmp.Or(w.output().byVessel(e, nil).volume, w.output().byLot(e).volume)
}

// SeenFrom says what an event was to one vessel, such as "from B-17".
func (w Words) SeenFrom(vesselID string, entry *projection.Entry) string {
	return w.output().stepOf(entry, projection.Vessel{ID: vesselID}, nil).What
}

// Reason also says where an event was inferred, or undoes another.
func (Words) Reason(e *ledger.Event) string { return reason(e) }

// Kind names a kind of event.
func (Words) Kind(kind ledger.Kind) string { return show.Spoken(kindName(kind)) }

// Facts are the labelled lines about an event. Those that do not apply are empty.
func (w Words) Facts(entry projection.Entry) []ledger.Fact {
	return w.output().facts(entry)
}

// PostedTo names a posting's vessel or outside account.
func (Words) PostedTo(p ledger.Posting) string { return postedTo(p) }

// Change gives a value before and after.
func (Words) Change(before, after string) string { return change(before, after) }

// Column says what became of a value in a row of evidence.
func (Words) Column(row ledger.Row, c ledger.Column) string { return columnChange(row, c) }

// Step names a step of the waterfall.
func (Words) Step(step losses.Step) string { return stepName(step) }

// LossShare is empty where there is nothing to compare.
func (Words) LossShare(part, whole ledger.Volume) string { return lossShare(part, whole) }

// Share rounds down, so that a wine just short of a legal share never seems to have it.
func (Words) Share(share float64) string { return flooredShare(share) }

// Ceiling names a legal ceiling.
func (Words) Ceiling(c losses.Comparison) string { return ceilingName(c) }

// Delay gives whole hours or days.
func (Words) Delay(d time.Duration) string { return delayWords(d) }

// Week spells a week such as 2026-W10 by its days.
func (Words) Week(name string) string { return weekDates(name) }

// Band names a range of delays.
func (Words) Band(band habits.Band) string { return bandNames[band] }

// Claims joins the jurisdictions that ask for the same share.
func (Words) Claims(claims []lineage.Claim) []lineage.Claim { return sharedClaims(claims) }

// Source says how traced wine came from an account.
func (Words) Source(account ledger.Account) string {
	return cmp.Or(sourceWords[account], show.Spoken(account))
}

// Sink says how traced wine went to an account.
func (Words) Sink(account ledger.Account) string {
	return cmp.Or(sinkWords[account], show.Spoken(account))
}

// Some lists the first few names, and counts the others.
func (Words) Some(names []string) string { return some(names) }
