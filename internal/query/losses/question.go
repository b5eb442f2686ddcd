package losses

import (
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/internal/base/limits"
	"github.com/cellarledger/cellarledger/internal/query/where"
	"github.com/cellarledger/cellarledger/ledger"
)

// Question says which wine and which time a [Report] is about.
type Question struct {
	// From and AsOf are the first and last event time that count, and KnownAt the
	// last recorded time. Each may be nil.
	From, AsOf, KnownAt *time.Time
	// VesselID, LotID and Class, where set, leave out all other wine.
	VesselID, LotID, Class string
	// Where leaves out the wine that it did not choose at the time.
	Where where.Filter
	// By, if set, asks for a waterfall for each lot, class, vessel or period.
	By By
	// Zone is the site's. It must be set.
	Zone   *time.Location
	Limits limits.Table
	// Rules sort wine into the lines of the TTB form. They must be set in the US.
	Rules excise.Rules
}

// narrowed reports whether the question names a vessel, lot or class.
func (q *Question) narrowed() bool { return q.VesselID+q.LotID+q.Class != "" }

// By is a way to divide a waterfall.
type By string

// The ways to divide.
const (
	ByLot     By = "lot"
	ByClass   By = "class"
	ByVessel  By = "vessel"
	ByWeek       = By(dates.Week)
	ByMonth      = By(dates.Month)
	ByQuarter    = By(dates.Quarter)
	ByYear       = By(dates.Year)
)

// Ways lists every [By].
func Ways() []By { return []By{ByLot, ByClass, ByVessel, ByWeek, ByMonth, ByQuarter, ByYear} }

func (by By) isPeriod() bool { return by != "" && by != ByLot && by != ByClass && by != ByVessel }

// Report is the answer to a [Question].
type Report struct {
	// Seq is the last event that was known.
	Seq int64
	// Vessel, Lot, Class and Where name what the question was narrowed to, if anything.
	Vessel, Lot, Class string
	Where              where.Filter
	// From and Until are the first moment of the period and the first after it, as
	// far as the ledger reaches. They are zero if it does not reach into the period.
	From, Until time.Time
	Total       Waterfall
	// Behind has the events of each step but Opening, Closing and those moved.
	Behind [Closing + 1]Events
	// UnexplainedShortage and UnexplainedSurplus are the variance that has no known cause.
	UnexplainedShortage, UnexplainedSurplus Events
	// Parts divide Total as the question asked: periods in order, and others by
	// what is gone, the most first. A period in which nothing moved has no part.
	Parts []Part
	// Ceilings are those of the site's jurisdiction, if any.
	Ceilings []Comparison
}

// Part is the waterfall of one lot, class, vessel or period.
type Part struct {
	// ID is that of a lot or vessel, and otherwise the same as Name. Both are empty
	// for wine without a lot and for vessels without a class.
	ID, Name string
	Waterfall
}

// Events sums up the movements behind a figure.
type Events struct {
	Count  int
	Volume ledger.Volume
	// Largest has the few that weigh most, in that order.
	Largest []Citation
}

// Citation is a movement's part in a figure.
type Citation struct {
	// Seq is that of the first part, if the movement was split.
	Seq              int64
	Time             time.Time
	Kind             ledger.Kind
	Reason, Operator string
	Volume           ledger.Volume
	// Vessel is the name of the vessel that bore the most of it, and Others counts the rest.
	Vessel string
	Others int
}
