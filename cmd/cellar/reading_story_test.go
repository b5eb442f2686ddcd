package main

import (
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

func marchAt(day, hour, minute int) time.Time {
	return time.Date(2026, 3, day, hour, minute, 0, 0, time.UTC)
}

func inVessel(name, lot string, litres ledger.Volume) ledger.Posting {
	return ledger.Posting{Account: ledger.AccountVessel, VesselID: "tanks/" + name, Vessel: name, LotID: lot, Lot: lot, Volume: litres * ledger.Litre}
}

func inAccount(account ledger.Account, litres ledger.Volume) ledger.Posting {
	return ledger.Posting{Account: account, Volume: litres * ledger.Litre}
}

func work(kind ledger.Kind, at time.Time, operator, reason string, postings ...ledger.Posting) ledger.Event {
	return ledger.Event{Kind: kind, EventTime: at, Operator: operator, Reason: reason, Postings: postings}
}

func described(id string, subject ledger.Subject) ledger.Event {
	subject.Type, subject.ID = ledger.SubjectVessel, "tanks/"+id
	return ledger.Event{Kind: ledger.KindDescribe, EventTime: time.Date(2025, 12, 31, 23, 0, 0, 0, time.UTC), Subject: &subject}
}

// tankTwelve is a tank's story from the press to a dip, in events 1 to 14.
func tankTwelve(t *testing.T) *shelf {
	s := newShelf(t)
	for _, v := range []struct {
		name, class, lot string
		capacity, litres ledger.Volume
	}{{"T2", "tank", "SYR-25", 6000, 3000}, {"T12", "tank", "", 5500, 0}, {"B-17", "barrel", "GRE-25", 228, 225}, {"LEES", "lees", "", 1000, 0}} {
		describe := described(v.name, ledger.Subject{Name: v.name, Class: v.class, Capacity: new(v.capacity * ledger.Litre)})
		s.book(describe, work(ledger.KindOpeningBalance, describe.EventTime, "", "", inVessel(v.name, v.lot, v.litres), inAccount(ledger.AccountOpening, -v.litres)))
	}
	const note = "barrel topping from tank 12 not recorded"
	press := work(ledger.KindReceive, marchAt(1, 8, 0), "mara", "press 3", inAccount(ledger.AccountSupply, -5000), inVessel("T12", "GRE-25", 5000))
	press.Evidence = ledger.Evidence{Correction: ledger.Assumed, CommitTime: marchAt(10, 11, 59), Rows: []ledger.Row{
		{Role: ledger.RoleOperation, Table: "operations", Key: "1", Columns: []ledger.Column{{Name: "op_type", After: "PRESS"}, {Name: "litres", After: "5000"}}},
		{Role: ledger.RoleVolume, Table: "tanks", Key: "12", Before: "0", After: "5000", Unit: "L", Columns: []ledger.Column{{Name: "lot_id", After: "1"}}},
	}}
	dip := work(ledger.KindObserve, marchAt(10, 12, 0), "mara", "")
	dip.Reading = &ledger.Reading{VesselID: "tanks/T12", Vessel: "T12", Instrument: ledger.Dip, Measured: 4_913_928, Volume: 4_920_000, Book: 4_980_000}
	dip.Evidence = ledger.Evidence{Correction: ledger.Corrected, Temperature: new(15.0), Rows: []ledger.Row{{
		Role: ledger.RoleVolume, Table: "tanks", Key: "12", Before: "4980", After: "4913.928", Unit: "L", Temperature: new(15.0),
		Columns: []ledger.Column{{Name: "note", After: note}},
	}}}
	return s.book(
		press,
		work(ledger.KindTop, marchAt(2, 8, 0), "jonas", "", inVessel("B-17", "GRE-25", -40), inVessel("T12", "GRE-25", 40)),
		work(ledger.KindSample, marchAt(2, 23, 30), "lab", "", inVessel("T12", "GRE-25", -2), inAccount(ledger.AccountLab, 2)),
		work(ledger.KindRack, marchAt(4, 8, 0), "jonas", "lees", inVessel("T12", "GRE-25", -58), inVessel("LEES", "GRE-25", 58)),
		dip,
		work(ledger.KindAdjust, marchAt(10, 12, 0), "mara", note, inVessel("T12", "GRE-25", -60), inAccount(ledger.AccountVariance, 60)),
	)
}

// laterThatMonth adds events 15 to 20: a blend, a reversal with its back-dated
// correction, a topping that evaporated, a relabel and a new name.
func laterThatMonth(t *testing.T) *shelf {
	s := tankTwelve(t)
	s.now = marchAt(20, 12, 0)
	blend := work(ledger.KindBlend, marchAt(12, 9, 0), "", "", inVessel("T2", "SYR-25", -500), inVessel("T12", "SYR-25", 495), inAccount(ledger.AccountLoss, 5))
	blend.Basis, blend.Evidence.Rule, blend.Evidence.StatedTime = ledger.Inferred, "falls and rises balance", "0000-00-00"
	undo := s.events[9].Reversal()
	undo.Reason = "operation edited"
	return s.book(
		blend, undo,
		work(ledger.KindTop, marchAt(2, 8, 0), "jonas", "", inVessel("B-17", "GRE-25", -4), inVessel("T12", "GRE-25", 4)),
		work(ledger.KindTop, marchAt(14, 8, 0), "jonas", "",
			inVessel("T12", "GRE-25", -3), inVessel("B-17", "GRE-25", 3), inVessel("B-17", "GRE-25", -3), inAccount(ledger.AccountLoss, 3)),
		work(ledger.KindRelabel, marchAt(15, 8, 0), "mara", "", inVessel("B-17", "GRE-25", -221), inVessel("B-17", "RES-25", 221)),
		described("T2", ledger.Subject{Name: "大タンク", Class: "tank"}),
	)
}
