package ledger

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrContract marks an event that breaks the data contract.
var ErrContract = errors.New("breaks the data contract")

// Past gives the contract the one thing that it needs from earlier events.
type Past interface {
	// Event returns an earlier event, and the seq of its reversal or else 0.
	Event(seq int64) (event Event, reversedBy int64, err error)
}

// Check holds an event against the data contract. It consults past only for a
// reversal. A breach is an [ErrContract].
func Check(e *Event, past Past) error {
	breach := firstOf(e, checkHeader, checkBalance, checkKind)
	if breach == "" && e.Kind == KindReversal {
		if past == nil {
			return fmt.Errorf("event %d is a reversal, which cannot be checked without the events before it", e.Seq)
		}
		original, reversedBy, err := past.Event(*e.Reverses)
		if err != nil {
			return fmt.Errorf("event %d reverses event %d: %w", e.Seq, *e.Reverses, err)
		}
		breach = checkReversal(e, &original, reversedBy)
	}
	return contractError(e, breach)
}

func contractError(e *Event, breach string) error {
	if breach == "" {
		return nil
	}
	return fmt.Errorf("event %d (%s) %w: %s", e.Seq, e.Kind, ErrContract, breach)
}

// Each check returns what is wrong, or nothing.
func firstOf(e *Event, checks ...func(*Event) string) string {
	for _, check := range checks {
		if breach := check(e); breach != "" {
			return breach
		}
	}
	return ""
}

func checkHeader(e *Event) string {
	switch {
	case e.Site == "" || e.ID == "":
		return "it needs a site and an id"
	case e.EventTime.IsZero() || e.EventTime.UTC().Year() < 1 || e.EventTime.UTC().Year() > 9999:
		return "it needs an event time between the years 1 and 9999"
	case e.Basis != Stated && e.Basis != Inferred && e.Basis != Unexplained:
		return fmt.Sprintf("%q is not a basis", e.Basis)
	case e.Basis == Inferred && e.Evidence.Rule == "":
		return "it is inferred and names no rule"
	case e.Evidence.Origin == "":
		return "its evidence has no origin"
	}
	return ""
}

// checkBalance holds for every kind, also those that later releases add.
func checkBalance(e *Event) string {
	if len(e.Postings) > MaxPostings {
		return fmt.Sprintf("it has %d postings, and %d is the most", len(e.Postings), MaxPostings)
	}
	var sum Volume
	for _, posting := range e.Postings {
		if posting.Volume > MaxVolume || posting.Volume < -MaxVolume {
			return fmt.Sprintf("%s L is too much for one posting", posting.Volume)
		}
		if (posting.Account == AccountVessel) != (posting.VesselID != "") {
			return "a posting must name a vessel if its account is vessel, and only then"
		}
		sum += posting.Volume
	}
	if sum != 0 {
		return fmt.Sprintf("its postings sum to %s L, not to zero", sum)
	}
	return ""
}

func checkKind(e *Event) string {
	switch {
	case (e.Kind == KindObserve) != (e.Reading != nil):
		return "an observe has a reading, and no other kind does"
	case (e.Kind == KindDescribe) != (e.Subject != nil):
		return "a describe has a subject, and no other kind does"
	case (e.Kind == KindClose) != (e.Closing != nil):
		return "a close has a closing, and no other kind does"
	case (e.Kind == KindReversal) != (e.Reverses != nil):
		return "a reversal names the event that it reverses, and no other kind does"
	case e.Reading != nil && e.Reading.VesselID == "", e.Subject != nil && e.Subject.ID == "":
		return "it does not say which vessel or lot it is about"
	case e.Kind == KindAdjust && strings.TrimSpace(e.Reason) == "":
		return `an adjust needs a reason, be it "unknown"`
	case e.Reverses != nil && (*e.Reverses < 1 || *e.Reverses >= e.Seq):
		return fmt.Sprintf("there is no earlier event %d to reverse", *e.Reverses)
	case e.Kind == KindReversal:
		return ""
	case e.Reading == nil && e.Subject == nil && e.Closing == nil:
		return checkAccounts(e)
	case len(e.Postings) > 0:
		return "this kind moves nothing, so it has no postings"
	}
	return ""
}

func checkAccounts(e *Event) string {
	rules, known := kinds[e.Kind]
	if !known {
		return "there is no such kind"
	}
	oneVessel := rules.flow == 0
	vessel := ""
	for _, posting := range e.Postings {
		switch {
		case posting.Account != AccountVessel && !rules.allows(posting.Account):
			return fmt.Sprintf("this kind does not post to %q", posting.Account)
		case posting.Account != AccountVessel:
		case oneVessel && vessel != "" && vessel != posting.VesselID:
			return "this kind concerns one vessel only"
		default:
			vessel = posting.VesselID
		}
	}
	if vessel == "" {
		return "it posts to no vessel"
	}
	return ""
}

func checkReversal(e, original *Event, reversedBy int64) string {
	switch {
	case reversedBy != 0 && reversedBy != e.Seq:
		return fmt.Sprintf("event %d was already reversed by event %d", original.Seq, reversedBy)
	case original.Kind == KindReversal:
		return fmt.Sprintf("event %d is itself a reversal: book what it undid again instead", original.Seq)
	case len(original.Postings) == 0:
		return fmt.Sprintf("event %d moved nothing", original.Seq)
	case !e.EventTime.Equal(original.EventTime):
		return fmt.Sprintf("it does not have the event time of event %d", original.Seq)
	}
	undoes := slices.EqualFunc(e.Postings, original.Postings, func(a, b Posting) bool {
		return a.Account == b.Account && a.VesselID == b.VesselID && a.LotID == b.LotID && a.Volume == -b.Volume
	})
	if !undoes {
		return fmt.Sprintf("its postings do not undo those of event %d", original.Seq)
	}
	return ""
}
