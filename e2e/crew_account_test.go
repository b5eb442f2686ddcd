package e2e

import (
	"maps"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/ledger"
)

// account stops the crew, lets the bridge catch up, and holds every job against
// the ledger, whose events it returns.
func (c *crew) account() []ledger.Event {
	c.site.t.Helper()
	c.stop()
	c.site.catchUp()
	events := c.site.audit(nil)
	c.compare(events)
	return events
}

// settle is like account, but it is a running bridge that has to book every job.
func (c *crew) settle(bridge *process) {
	c.site.t.Helper()
	c.stop()
	last := job{id: int(c.lastID.Add(1)), from: firstVat, to: firstVat + 1, litres: 1}
	c.jobs[0] = append(c.jobs[0], last)
	c.site.app(transaction(last.do()))
	bridge.until("it books the last job", func() bool {
		return slices.ContainsFunc(c.site.events(), func(e ledger.Event) bool { return jobKey(e) == strconv.Itoa(last.id) })
	})
	bridge.stop()
	c.compare(c.site.audit(nil))
}

// compare checks that each job is either in the opening balances, or one transfer
// with one reversal if it was voided, and that nothing else was booked.
func (c *crew) compare(events []ledger.Event) {
	t := c.site.t
	t.Helper()
	opened, booked, reversed := volumes{}, map[string]ledger.Event{}, map[int64]bool{}
	for _, e := range events {
		switch key := jobKey(e); {
		case e.Kind == ledger.KindDescribe:
		case e.Kind == ledger.KindOpeningBalance:
			maps.Copy(opened, netOf(e))
		case e.Kind == ledger.KindReversal && !reversed[*e.Reverses]:
			reversed[*e.Reverses] = true
		case e.Kind == ledger.KindTransfer && key != "" && booked[key].Seq == 0:
			booked[key] = e
		default:
			t.Fatalf("event %d is no job's, or a job's second: %s | %s | job %q, %s", e.Seq, e.Kind, netOf(e), key, e.Reason)
		}
	}
	if len(booked) == 0 {
		t.Fatal("no job was booked")
	}
	opening := maps.Clone(c.before)
	for _, jobs := range c.jobs {
		began := false
		for _, j := range jobs {
			e, found := booked[strconv.Itoa(j.id)]
			switch {
			case !found && !began && !j.voided:
				for vat, volume := range j.postings() {
					opening.add(vat, volume)
				}
			case !found:
				t.Fatalf("job %+v is lost", j)
			case !maps.Equal(netOf(e), j.postings()) || reversed[e.Seq] != j.voided:
				t.Fatalf("job %+v is event %d: %s, reversed: %t", j, e.Seq, netOf(e), reversed[e.Seq])
			}
			began = began || found
			delete(booked, strconv.Itoa(j.id))
		}
	}
	if len(booked) > 0 {
		t.Errorf("jobs that nobody did were booked: %v", slices.Collect(maps.Keys(booked)))
	}
	for vessel, want := range opening {
		if opened[vessel] != want {
			t.Errorf("%s opened with %s L, where the jobs before the ledger's first left %s L", vessel, opened[vessel], want)
		}
	}
}

// jobKey returns the key of the job that an event cites, if any.
func jobKey(e ledger.Event) string {
	for _, row := range e.Evidence.Rows {
		if row.Role == ledger.RoleOperation {
			return row.Key
		}
	}
	return ""
}
