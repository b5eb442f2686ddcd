package cellar

import (
	"fmt"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// Entry is one piece of paperwork: what a person tells the app about a job.
type Entry struct {
	// Job is shared by an entry and the one that corrects or voids it, which
	// follows it directly.
	Job int
	Act Act
	// Kind is a kind of movement, observe for dips, [Addition] or [Probing].
	Kind ledger.Kind
	// Lines are the job as a log of work would have it.
	Lines []Line
	// Legs are what it does to the stored volumes.
	Legs           []Leg
	Operator, Note string
	// Done is when the work was done, and Ready when its paperwork can begin.
	Done, Ready time.Time
}

// Kinds of entry that move no wine.
const (
	Addition ledger.Kind = "addition" // sulphur, which is logged all the same
	Reload   ledger.Kind = "reload"   // the app's tables are emptied and loaded again
	Probing  ledger.Kind = "probing"  // the thermometers report by themselves
)

// Act says what an entry does to its job.
type Act string

// The acts.
const (
	Enter   Act = "enter"
	Correct Act = "correct"
	Void    Act = "void"
)

// Line is wine that went from one vessel to another. Either may be nil, for the
// world outside. Loss left From on top of Volume.
type Line struct {
	From, To     *Vessel
	Volume, Loss ledger.Volume
}

// Leg is a change of one vessel's stored content, in litres as they were read.
type Leg struct {
	Vessel        *Vessel
	Before, After Content
	// Celsius is nil for a vessel without a thermometer.
	Celsius *float64
}

// Change is negative for a fall.
func (l Leg) Change() ledger.Volume { return l.After.Volume - l.Before.Volume }

// Content is what the books say that a vessel holds. An empty one has no lot.
type Content struct {
	Lot    *Lot
	Volume ledger.Volume
}

// Lot is a wine with a name.
type Lot struct {
	ID          int
	Code, Grape string
	Vintage     int
	Alcohol     float64 // per cent by volume
}

// String gives the entry on one line, with its legs.
func (e *Entry) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "job %d: %s %s by %s", e.Job, e.Act, e.Kind, e.Operator)
	for _, leg := range e.Legs {
		fmt.Fprintf(&text, ", %s %s→%s", leg.Vessel.Name, leg.Before.Volume, leg.After.Volume)
		if leg.Celsius != nil {
			fmt.Fprintf(&text, " at %.1f°", *leg.Celsius)
		}
	}
	if e.Note != "" {
		fmt.Fprintf(&text, " %q", e.Note)
	}
	return text.String()
}
