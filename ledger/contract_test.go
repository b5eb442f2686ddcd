package ledger

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestABreachNeverBecomesARecord(t *testing.T) {
	earlier := []Event{transfer(), transfer(), {}, event(KindObserve)}
	earlier[0].Seq = 1
	undo := func(seq int) Event {
		e := earlier[seq-1].Reversal()
		e.ID, e.Evidence.Origin = "r", OriginPerson
		return e
	}
	earlier[2] = undo(1)
	earlier[3].Reading = &Reading{VesselID: "tanks/1"}
	seal(t, earlier)
	with := func(e Event, change func(*Event)) Event {
		change(&e)
		return e
	}
	variance := Posting{Account: AccountVariance, Volume: 5}
	for says, e := range map[string]Event{
		"sum to 0.001 L":              event(KindTransfer, vessel("1", -1), vessel("2", 2)),
		"needs a reason":              with(event(KindAdjust, vessel("1", -5), variance), func(e *Event) { e.Reason = " \t" }),
		`does not post to "variance"`: event(KindLoss, vessel("1", -5), variance),
		"one vessel only":             event(KindRelabel, vessel("1", -5), vessel("2", 5)),
		"posts to no vessel":          event(KindTransfer),
		"must name a vessel":          event(KindTransfer, Posting{Account: AccountVessel}),
		"no such kind":                event("set_volume", vessel("1", -5), variance),
		"too much for one posting":    event(KindTransfer, vessel("1", -MaxVolume-1), vessel("2", MaxVolume+1)),
		"names no rule":               with(transfer(), func(e *Event) { e.Basis = Inferred }),
		"needs an event time":         with(transfer(), func(e *Event) { e.EventTime = time.Time{} }),
		"has no origin":               with(transfer(), func(e *Event) { e.Evidence.Origin = "" }),
		"an observe has a reading":    event(KindObserve),
		"moves nothing":               with(earlier[3], func(e *Event) { e.Postings = transfer().Postings }),
		"already reversed by event 3": undo(1),
		"is itself a reversal":        undo(3),
		"moved nothing":               undo(4),
		"no earlier event 9":          with(undo(2), func(e *Event) { e.Reverses = new(int64(9)) }),
		"the event time of event 2":   with(undo(2), func(e *Event) { e.EventTime = noon.Add(time.Second) }),
		"do not undo":                 with(undo(2), func(e *Event) { e.Postings = transfer().Postings }),
	} {
		head := Head{Seq: 4}
		_, err := head.Append(&e, noon, past(earlier))
		if !errors.Is(err, ErrContract) || !strings.Contains(err.Error(), says) || head.Seq != 4 {
			t.Errorf("want a breach that says %q, got %v", says, err)
		}
	}
	head, good := Head{Seq: 4}, undo(2)
	if _, err := head.Append(&good, noon, past(earlier)); err != nil {
		t.Error(err)
	}
}
