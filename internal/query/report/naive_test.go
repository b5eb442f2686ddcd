package report_test

import (
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// naive answers by going through all events for every question.
type naive struct {
	events  []ledger.Event
	groupOf func(ledger.Subject) string
}

// sums has no zeros.
type sums[K comparable] map[K]ledger.Volume

func (s sums[K]) add(key K, volume ledger.Volume) {
	s[key] += volume
	if s[key] == 0 {
		delete(s, key)
	}
}

func before(a, b ledger.Event) bool {
	return a.EventTime.Before(b.EventTime) || a.EventTime.Equal(b.EventTime) && a.Seq < b.Seq
}

// group is by the lot's last describe before an event, or else by its first.
func (n naive) group(lot string, at ledger.Event) string {
	var first, last *ledger.Event
	for i := range n.events {
		if e := &n.events[i]; e.Subject != nil && e.Subject.ID == lot {
			if first == nil || before(*e, *first) {
				first = e
			}
			if before(*e, at) && (last == nil || before(*last, *e)) {
				last = e
			}
		}
	}
	switch {
	case last != nil:
		return n.groupOf(*last.Subject)
	case first != nil:
		return n.groupOf(*first.Subject)
	}
	return n.groupOf(ledger.Subject{})
}

// stock counts reversals like any other event.
func (n naive) stock(until time.Time) sums[string] {
	lots, groups := sums[string]{}, sums[string]{}
	for _, e := range n.events {
		for _, p := range e.Postings {
			if p.Account == ledger.AccountVessel && e.EventTime.Before(until) {
				lots.add(p.LotID, p.Volume)
			}
		}
	}
	for lot, volume := range lots {
		groups.add(n.group(lot, ledger.Event{EventTime: until}), volume)
	}
	return groups
}

// change is what an event did to a group, or to an outside account.
type change struct {
	seq     int64
	group   string
	account ledger.Account
}

// changes has those of a period. A reversal's count towards the event that it undoes.
func (n naive) changes(from, until time.Time) sums[change] {
	changes := sums[change]{}
	for _, e := range n.events {
		if e.EventTime.Before(from) || !e.EventTime.Before(until) {
			continue
		}
		if e.Reverses != nil {
			e.Seq = *e.Reverses
		}
		for _, p := range e.Postings {
			if p.Account == ledger.AccountVessel {
				changes.add(change{seq: e.Seq, group: n.group(p.LotID, e)}, p.Volume)
			} else {
				changes.add(change{seq: e.Seq, account: p.Account}, p.Volume)
			}
		}
		if s := e.Subject; s != nil && s.Type == ledger.SubjectLot {
			held := n.held(s.ID, e)
			changes.add(change{seq: e.Seq, group: n.group(s.ID, e)}, -held)
			changes.add(change{seq: e.Seq, group: n.groupOf(*s)}, held)
		}
	}
	return changes
}

func (n naive) held(lot string, at ledger.Event) (held ledger.Volume) {
	for _, e := range n.events {
		if e.Reverses != nil {
			e.Seq = *e.Reverses
		}
		for _, p := range e.Postings {
			if p.Account == ledger.AccountVessel && p.LotID == lot && before(e, at) {
				held += p.Volume
			}
		}
	}
	return held
}

func taxClass(lot ledger.Subject) string {
	switch {
	case lot.Alcohol == nil || *lot.Alcohol <= 16:
		return "table"
	case *lot.Alcohol <= 21:
		return "dessert"
	}
	return "strong"
}

func registerAccount(lot ledger.Subject) string {
	for _, fact := range lot.Attributes {
		if fact.Name == "variety" {
			return "wine · variety " + fact.Value
		}
	}
	return "wine"
}
