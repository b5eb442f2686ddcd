package score

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/ledger"
)

// movements measures everything from [Logged] to [FalseKinds].
func (j *judge) movements() {
	for _, transaction := range j.transactions {
		if work := transaction.Work; work.Entry.Kind == cellar.Reload {
			j.inferences(work)
		}
	}
	for i := range j.works {
		work := &j.works[i]
		j.inferences(work)
		switch entry := work.Entry; {
		case entry.Act != cellar.Enter || !isMovement(entry.Kind):
		case work.Logged():
			job := []*app.Work{work}
			if i+1 < len(j.works) && j.works[i+1].Entry.Job == entry.Job {
				job = append(job, &j.works[i+1])
			}
			if j.Manner != app.Typed || j.Window > 0 {
				j.count(Logged, work, j.misstated(job))
			}
		case entry.Kind == ledger.KindReceive:
			j.count(Receipts, work, j.missed(work, func(e *ledger.Event) bool { return e.Kind == entry.Kind }))
		case entry.Kind == ledger.KindBottle:
			j.count(Bottlings, work, j.missed(work, func(e *ledger.Event) bool { return e.Kind == entry.Kind }))
		case fallsAndRises(entry):
			if amended := i+1 < len(j.works) && j.works[i+1].Entry.Job == entry.Job; !amended {
				j.found(work)
			}
		}
	}
}

// found counts an unlogged job between vessels, and its litres.
func (j *judge) found(work *app.Work) {
	changed, booked := stored(work.Entry), moves{}
	maps.Copy(booked, j.proposed[work])
	for _, event := range j.standing[work] {
		if event.Basis == ledger.Inferred && betweenVessels(event) {
			booked.add(event)
		}
	}
	problem := j.differ(booked, changed, vessels(booked, changed), work.Entry)
	// Wine has arrived rightly if it also came from the right vessels.
	var arrived, rightly ledger.Volume
	sources := true
	for name, change := range changed {
		arrived += max(0, change)
		if j.near(booked[name], change, work.Entry) {
			rightly += max(0, change)
		} else if change < 0 {
			sources = false
		}
	}
	if problem != "" {
		problem = fmt.Sprintf("%s L in all: %s", arrived, problem)
	}
	j.count(Found, work, problem)
	j.tally[FoundLitres].Cases += int(arrived / ledger.Litre)
	if sources {
		j.tally[FoundLitres].Hits += int(rightly / ledger.Litre)
	}
}

// misstated says what is wrong with the stated events of a logged job: an entry,
// and the one that amends it if there is one.
func (j *judge) misstated(job []*app.Work) string {
	booked, final := moves{}, job[len(job)-1].Entry
	var entries []*cellar.Entry
	for _, work := range job {
		entries = append(entries, work.Entry)
		for _, event := range j.standing[work] {
			stated := event.Basis == ledger.Stated && isMovement(event.Kind)
			moved := event.Kind == ledger.KindAdjust || isMovement(event.Kind)
			if stated && event.Kind != final.Kind || moved && final.Act == cellar.Void {
				return fmt.Sprintf("event %d, of kind %s, should not stand", event.Seq, event.Kind)
			}
			if stated {
				booked.add(event)
			}
		}
	}
	if final.Act == cellar.Void {
		return ""
	}
	changed, logged := stored(entries...), moves{}
	for _, line := range final.Lines {
		if line.From != nil {
			logged[line.From.Name] -= line.Volume + line.Loss
		}
		if line.To != nil && changed[line.To.Name] != 0 {
			logged[line.To.Name] += line.Volume
		}
	}
	for _, name := range vessels(booked, changed) {
		// A poll finds no change in a barrel whose ullage was entered just before it was topped.
		if j.Poll > 0 && final.Kind == ledger.KindTop && changed[name] > 0 && booked[name] == 0 {
			continue
		}
		if !j.near(booked[name], changed[name], final) && !j.near(booked[name], logged[name], final) {
			return fmt.Sprintf("%s was moved by %s L, not by the stored %s L or the logged %s L", name, booked[name], changed[name], logged[name])
		}
	}
	return ""
}

// missed says what of an unlogged entry the inferred events of some sort left out.
func (j *judge) missed(work *app.Work, sort func(*ledger.Event) bool) string {
	booked, changed := moves{}, stored(work.Entry)
	for _, event := range j.standing[work] {
		if event.Basis == ledger.Inferred && sort(event) {
			booked.add(event)
		}
	}
	return j.differ(booked, changed, vessels(booked, changed), work.Entry)
}

// inferences counts each inferred movement of a piece of work, as true or false.
func (j *judge) inferences(work *app.Work) {
	entry := work.Entry
	for _, event := range j.standing[work] {
		if event.Basis != ledger.Inferred || !isMovement(event.Kind) {
			continue
		}
		measure, booked := FalseKinds, moves{}.add(event)
		if betweenVessels(event) {
			measure = FalseMovements
		}
		problem := j.differ(booked, stored(entry), vessels(booked), entry)
		if problem != "" && j.Poll > 0 {
			problem = j.differ(booked, j.netOfPoll(event, entry), vessels(booked), entry)
		}
		if !isMovement(entry.Kind) || measure == FalseKinds && event.Kind != entry.Kind {
			problem = "the entry is of kind " + string(entry.Kind)
		}
		if problem != "" {
			problem = fmt.Sprintf("event %d, of kind %s, did not happen: %s", event.Seq, event.Kind, problem)
		}
		j.count(measure, work, problem)
	}
}

// netOfPoll returns what an entry did together with those of its poll that share a vessel with it.
func (j *judge) netOfPoll(event *ledger.Event, entry *cellar.Entry) moves {
	last, _ := strconv.Atoi(event.Evidence.Position)
	own, entries := stored(entry), []*cellar.Entry{entry}
	for n := last; n >= 0 && j.seenAt(n).Equal(j.seenAt(last)); n-- {
		other := j.transactions[n].Work.Entry
		if other != entry && slices.ContainsFunc(other.Legs, func(l cellar.Leg) bool { return own[l.Vessel.Name] != 0 }) {
			entries = append(entries, other)
		}
	}
	return stored(entries...)
}

// differ names the first of some vessels whose booked change is not its stored one.
func (j *judge) differ(booked, changed moves, names []string, entry *cellar.Entry) string {
	for _, name := range names {
		if !j.near(booked[name], changed[name], entry) {
			return fmt.Sprintf("%s was moved by %s L, not by %s L", name, booked[name], changed[name])
		}
	}
	return ""
}

func isMovement(kind ledger.Kind) bool {
	switch kind {
	case ledger.KindReceive, ledger.KindDispatch, ledger.KindTransfer, ledger.KindBlend, ledger.KindTop, ledger.KindRack,
		ledger.KindFilter, ledger.KindFine, ledger.KindSample, ledger.KindBottle, ledger.KindLoss:
		return true
	}
	return false
}

func betweenVessels(event *ledger.Event) bool { return len(moves{}.add(event)) > 1 }

func fallsAndRises(entry *cellar.Entry) bool {
	return slices.ContainsFunc(entry.Legs, func(l cellar.Leg) bool { return l.Change() < 0 }) &&
		slices.ContainsFunc(entry.Legs, func(l cellar.Leg) bool { return l.Change() > 0 })
}

// vessels lists the names in any of the moves, in order.
func vessels(all ...moves) []string {
	var names []string
	for _, m := range all {
		names = slices.AppendSeq(names, maps.Keys(m))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
