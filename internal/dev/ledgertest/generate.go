package ledgertest

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// Generate gives each event of a ledger in turn, with its record. Its memory
// does not grow with the number of events.
func Generate(shape Shape, each func(ledger.Event, ledger.Record) error) error {
	g := &generator{Shape: shape, random: rand.New(rand.NewPCG(shape.Seed, 0)), each: each, now: Start, at: Start, vessels: map[string]*vessel{}}
	g.open()
	for month := Start; g.posted < g.Postings && g.err == nil; {
		g.tick()
		if next := month.AddDate(0, 1, 0); g.now.After(next.AddDate(0, 0, 10)) {
			g.book(ledger.Event{Kind: ledger.KindClose, Closing: &ledger.Closing{Period: month.Format("2006-01"), From: month, Until: next}})
			month = next
		}
		g.work()
	}
	return g.err
}

type generator struct {
	Shape
	random *rand.Rand
	each   func(ledger.Event, ledger.Record) error
	err    error

	head ledger.Head
	// now is the recorded time of the job in hand, and at its event time.
	now, at time.Time
	posted  int
	// mistakes are the events that are still to be reversed.
	mistakes mistakes

	vessels map[string]*vessel
	tanks   []*vessel
	stacks  [][]*vessel
	lots    []*ledger.Subject
}

// mistakes is the [ledger.Past] of the next reversal, which undoes the first.
type mistakes []ledger.Event

func (m mistakes) Event(int64) (ledger.Event, int64, error) { return m[0], 0, nil }

// tick sets the times of the next job. They are whole hours, so that many
// events share one, and some fall on midnight.
func (g *generator) tick() {
	elapsed := float64(g.End().Sub(Start)) * float64(g.posted) / float64(g.Postings)
	g.now = Start.Add(time.Duration(elapsed))
	g.at = g.now.Truncate(time.Hour)
	if g.chance(g.Late) {
		late := g.at.Add(-time.Duration(g.random.IntN(45*24)) * time.Hour)
		g.at = slices.MaxFunc([]time.Time{late, Start}, time.Time.Compare)
	}
}

// book completes an event, appends it, and carries its postings out.
func (g *generator) book(e ledger.Event) {
	if g.err != nil {
		return
	}
	e.Site, e.ID = Site, ledger.NewID(Site, 1, "", g.head.Seq)
	e.Operator = pick(g, "mara", "jonas", "inès", "")
	e.Evidence.Origin, e.Evidence.Epoch = ledger.OriginLog, 1
	if e.Reverses == nil {
		e.EventTime = g.at
	}
	switch {
	case e.Reason == ledger.ReasonUnknown:
		e.Basis = ledger.Unexplained
	case e.Kind == ledger.KindTransfer && g.chance(0.5):
		e.Basis, e.Evidence.Rule = ledger.Inferred, "paired"
	default:
		e.Basis = ledger.Stated
	}
	var record ledger.Record
	record, g.err = g.head.Append(&e, g.now, g.mistakes)
	if g.err != nil {
		return
	}
	for _, p := range e.Postings {
		if p.Account == ledger.AccountVessel {
			g.vessels[p.VesselID].post(p)
			g.posted++
		}
	}
	if len(e.Postings) > 0 && e.Reverses == nil && g.chance(g.Reversed) {
		g.mistakes = append(g.mistakes, e)
	}
	g.err = g.each(e, record)
}

// move books vessel postings, and gives what they leave over to an outside account.
func (g *generator) move(kind ledger.Kind, reason string, rest ledger.Account, postings ...ledger.Posting) {
	if left := -sum(postings); left != 0 {
		postings = append(postings, ledger.Posting{Account: rest, Volume: left})
	}
	if len(postings) > 0 {
		g.book(ledger.Event{Kind: kind, Reason: reason, Postings: postings})
	}
}

func (g *generator) reverse() {
	reversal := g.mistakes[0].Reversal()
	reversal.Reason = "entered by mistake"
	g.book(reversal)
	g.mistakes = g.mistakes[1:]
}

func (g *generator) chance(p float64) bool { return g.random.Float64() < p }

// between returns a volume from least to most litres.
func (g *generator) between(least, most ledger.Volume) ledger.Volume {
	return least*ledger.Litre + ledger.Volume(g.random.Int64N(int64((most-least)*ledger.Litre)+1))
}

func pick[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func sum(postings []ledger.Posting) (total ledger.Volume) {
	for _, p := range postings {
		total += p.Volume
	}
	return total
}
