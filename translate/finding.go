package translate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

// Finding is something that a person should look at. It changes no volume.
type Finding struct {
	// ID is the same each time the same thing is found.
	ID   string      `json:"id"`
	Kind FindingKind `json:"kind"`
	// Time is when the source showed it, by the source's clock.
	Time     time.Time `json:"found_ts"`
	VesselID string    `json:"vessel_id,omitempty"`
	Vessel   string    `json:"vessel,omitempty"`
	// Table and Key name the source's row, and Seq the event, where there is one.
	Table string `json:"table,omitempty"`
	Key   string `json:"key,omitempty"`
	Seq   int64  `json:"seq,omitempty"`
	// Message says in plain words what was seen and what to do.
	Message string `json:"message"`
	// Operation is the work that the finding is about, if the app said all of it.
	Operation *Operation `json:"operation,omitempty"`
}

// Operation is a row of the app's log, with the app's own litres.
type Operation struct {
	Kind     ledger.Kind   `json:"kind"`
	FromID   string        `json:"from_id,omitempty"`
	From     string        `json:"from,omitempty"`
	ToID     string        `json:"to_id,omitempty"`
	To       string        `json:"to,omitempty"`
	LotID    string        `json:"lot_id,omitempty"`
	Volume   ledger.Volume `json:"litres"`
	Loss     ledger.Volume `json:"loss_litres,omitempty"`
	Time     time.Time     `json:"event_ts"`
	Operator string        `json:"operator,omitempty"`
	Note     string        `json:"note,omitempty"`
	// Seq is its event, if it was booked.
	Seq int64 `json:"seq,omitempty"`
	// Parts are its vessels, if it has more than one on a side.
	Parts []Part `json:"parts,omitempty"`
	// Rows are those of the log that state it, if it was not booked.
	Rows []ledger.Row `json:"rows,omitempty"`
	// Summed says that the app's volumes have it already, since they are the log's sum.
	Summed bool `json:"summed,omitempty"`
}

// Part is what a job did to one vessel. Its volume is negative for wine that left.
type Part struct {
	VesselID string        `json:"vessel_id"`
	Vessel   string        `json:"vessel"`
	Volume   ledger.Volume `json:"litres_20c"`
}

// mostParts is how many vessels and rows a finding can hold.
const mostParts = 64

// operationOf returns what a movement's row said, or nil if that is not enough to book it.
func (t *Translator) operationOf(m *movement, seq int64) *Operation {
	if seq == 0 && (!m.Metered || m.isHalf() || len(m.Undoes) > 0 || m.Back || m.Grouped || max(len(m.Sides), len(m.Cites)) > mostParts) {
		return nil
	}
	op := &Operation{Kind: m.Kind, Volume: m.Volume, Loss: m.Loss, Operator: ledger.Cut(m.Said.Operator), Note: ledger.Cut(m.Said.Note), Seq: seq}
	op.Time, _ = t.eventTime(m.Said.Time, m.At.Time)
	for _, s := range m.Sides {
		switch {
		case seq == 0 && len(m.Sides) > 2:
			op.Parts = append(op.Parts, Part{s.vessel.ID, s.vessel.Name, s.Want})
		case s.Role == from:
			op.FromID, op.From = s.vessel.ID, s.vessel.Name
		default:
			op.ToID, op.To = s.vessel.ID, s.vessel.Name
		}
	}
	if seq == 0 {
		op.Rows, op.Summed = m.rowsForFinding(), t.plan.Summed()
	}
	return op
}

// rowsForFinding returns a movement's rows, unless they would make its finding too large to keep.
func (m *movement) rowsForFinding() []ledger.Row {
	const mostBytes = 32 << 10
	var cited ledger.Event
	m.cite(&cited)
	if spelt, err := json.Marshal(cited.Evidence.Rows); err != nil || len(spelt) > mostBytes {
		return nil
	}
	return cited.Evidence.Rows
}

// FindingKind says what sort of thing was found.
type FindingKind string

// These findings are about a state of the source, and are cleared when it ends.
const (
	Unbookable     FindingKind = "unbookable_value"
	NegativeVolume FindingKind = "negative_volume"
	Overfull       FindingKind = "overfull"
	VesselGone     FindingKind = "vessel_gone"
	// RowsVanished also ends when a person confirms that the wine is gone.
	RowsVanished FindingKind = "rows_vanished"
)

// These findings are about something that happened, and stay until a person settles them.
const (
	UnknownCode    FindingKind = "unknown_code"
	MovedNothing   FindingKind = "moved_nothing"
	AlreadyDipped  FindingKind = "already_dipped"
	AlreadyBooked  FindingKind = "already_booked"
	UnreadableTime FindingKind = "unreadable_time"
	// UnstatedGap and BelowZero also end when the app takes the work back.
	UnstatedGap FindingKind = "unstated_gap"
	BelowZero   FindingKind = "below_zero"
	// OpeningDiffers also ends when the vessel's volume is next typed into the app.
	OpeningDiffers FindingKind = "opening_differs"
	// BeforeCount also ends when the count is loaded again.
	BeforeCount FindingKind = "before_count"
)

// StateFindings are the kinds that a snapshot raises again while they hold.
var StateFindings = []FindingKind{Unbookable, NegativeVolume, Overfull, VesselGone, RowsVanished}

// findingID names a finding after what it is about.
func findingID(kind FindingKind, about ...string) string {
	return ledger.NewID(string(kind), 0, strings.Join(about, "\x00"), 0)[:16]
}

func (t *Translator) raise(f Finding, v *vessel, about ...string) {
	if t.history != nil {
		return // Nobody can act on what was amiss years ago, and the adjusts tell of it.
	}
	f.ID, f.Message = findingID(f.Kind, about...), ledger.Cut(f.Message)
	if v != nil {
		f.VesselID, f.Vessel = v.ID, v.Name
	}
	t.ledger.Raise(f)
}

// inspect raises what is wrong with the volume that the source stores for a
// vessel, and clears what no longer is.
func (t *Translator) inspect(v *vessel) {
	stored := v.Total().Stored
	check := func(kind FindingKind, wrong bool, message func() string) {
		at := slices.Index(v.Raised, kind)
		if wrong {
			t.raise(Finding{Kind: kind, Time: t.now.Time, Message: message()}, v, v.ID)
		}
		if wrong && at < 0 {
			v.Raised = append(v.Raised, kind)
		} else if !wrong && at >= 0 {
			v.Raised = slices.Delete(v.Raised, at, at+1)
			t.ledger.Clear(findingID(kind, v.ID))
		}
	}
	check(NegativeVolume, stored < -share.Hair, func() string {
		return fmt.Sprintf("%s holds %s in the app, which is less than nothing. Dip it and correct the app.", v.Name, t.spell(stored))
	})
	check(Overfull, v.Capacity != nil && stored > *v.Capacity+share.Hair, func() string {
		return fmt.Sprintf("%s holds %s in the app, but takes only %s. Correct its volume or its capacity.",
			v.Name, t.spell(stored), t.spell(*v.Capacity))
	})
	check(VesselGone, stored != 0 && (v.Removed || !v.Listed && v.Target.Table != ""), func() string {
		if !v.Listed {
			return fmt.Sprintf("%s holds %s, but %s has no row with the key %q. Check `vessel` under `volumes`, or move the wine in the app.",
				v.Name, t.spell(stored), v.Target.Table, v.Target.Key)
		}
		return fmt.Sprintf("%s holds %s, but the app does not list that vessel. Move the wine in the app, or list the vessel again.",
			v.Name, t.spell(stored))
	})
}
