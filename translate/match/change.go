package match

import (
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// Change is a fall or a rise of one vessel's volume.
type Change struct {
	Vessel string `json:"vessel"`
	// Before is what the vessel held, and Amount is negative for a fall.
	Before ledger.Volume `json:"before,omitempty"`
	Amount ledger.Volume `json:"amount"`
	// Class and Capacity are the vessel's, where they are known.
	Class    string        `json:"class,omitempty"`
	Capacity ledger.Volume `json:"capacity,omitempty"`
	// Ullage is how much the vessel's last reading found missing, if nothing has changed it since.
	Ullage ledger.Volume `json:"ullage,omitempty"`

	// Lot is the lot that fell or rose most, and Variety is its grape, where they are known.
	Lot     string `json:"lot,omitempty"`
	Variety string `json:"variety,omitempty"`
	// Held is the lot that the vessel held most of before.
	Held string `json:"held,omitempty"`
	// NewLot says that no vessel held Lot until about now.
	NewLot bool `json:"new_lot,omitempty"`

	Operator string `json:"operator,omitempty"`
	Note     string `json:"note,omitempty"`
	When     When   `json:"when"`
}

// When says when something was saved.
type When struct {
	// Commit is the same for all that one transaction, poll or file brought.
	Commit int64 `json:"commit"`
	// It was saved between Earliest and Latest. In a database's log the two are equal.
	Earliest time.Time `json:"earliest"`
	Latest   time.Time `json:"latest"`
}

// Apart is the least time that can lie between two saves.
func (w When) Apart(other When) time.Duration {
	if w.Earliest.After(other.Latest) {
		return w.Earliest.Sub(other.Latest)
	}
	return max(0, other.Earliest.Sub(w.Latest))
}

// Operation is work that the app logged.
type Operation struct {
	Claims []Claim
	When   When
}

// Claim is what an operation says that it did to one vessel.
type Claim struct {
	Vessel string
	// Amount is negative for wine that left.
	Amount ledger.Volume
}

// Source says how changes came to be known. Each has a column in the table of weights.
type Source int

const (
	// Log is a database's log, which shows each transaction.
	Log Source = iota
	// Versions are polls or saved files. One may hold a day's work, or half a job.
	Versions
	// Days are adjusts that the ledger has booked already. A person checks what is found.
	Days
)

// Setting says how far apart the parts of one job may be.
type Setting struct {
	Source Source
	Window time.Duration
	// Tolerance is a share of the job's volume, such as 0.02.
	Tolerance float64
}

// Job is changes that belong together.
type Job struct {
	// Changes are places in the list that [Find] was given, in rising order. Unless the
	// job is a reversal, no two are of one vessel.
	Changes []int
	// Operation is the place of the operation that they bear out, or -1.
	Operation int
	// Kind is empty for an operation. It is reversal where one vessel's second change
	// takes back all or most of its first, and else transfer, rack or top.
	Kind  ledger.Kind
	Score int
}

// Result is what [Find] made of some changes.
type Result struct {
	// Jobs share no change and no operation. They are in the order of their first changes.
	Jobs []Job
	// Doubtful is true for each change that is in no job, though other vessels may account for it.
	Doubtful []bool
}
