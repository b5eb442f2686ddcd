package cellar

import (
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// How often people do each of these.
const (
	forgetRate   = 0.06 // never enter a minor job
	lateRate     = 0.05 // enter a job one to three days late; twice as often at harvest
	typoRate     = 0.03 // mistype a figure, and correct it within the hour
	wrongRate    = 0.02 // enter the wrong tank, void that and enter the job again
	dipAfterRate = 0.25 // dip the tanks after a job, and do not let the app do the sum
	roundRate    = 0.5  // take a topping off the keg in whole litres
	noteRate     = 0.6  // write down the remark that the job deserves
)

func (c *Cellar) slip(rate float64) bool { return !c.flawless && c.chance(rate) }

// paperwork enters a job that has just been done, as well as people do.
func (c *Cellar) paperwork(j *job) {
	if !c.chance(noteRate) {
		j.note = ""
	}
	first := j.flows[0]
	simple := len(j.flows) == 1 && first.from != first.to && !j.keepsFull
	switch {
	case j.minor && c.slip(forgetRate):
	case c.slip(lateRate), c.harvest() && c.slip(lateRate):
		j.due = c.days(1, 3)
		c.late = append(c.late, j)
		for _, v := range j.vessels() {
			v.awaits = j
		}
	case simple && !first.drains && c.slip(typoRate):
		c.enterWithTypo(j)
	case simple && first.to != nil && c.slip(wrongRate):
		c.enterWrongTank(j)
		c.file(c.entryFor(j))
	default:
		entry := c.entryFor(j)
		if !j.minor && !j.counted && c.chance(dipAfterRate) {
			for i, leg := range entry.Legs {
				if leg.After.Lot != nil && leg.Vessel.Class != Barrel {
					entry.Legs[i].After.Volume = c.dipstick(leg.Vessel)
				}
			}
		}
		if j.kind == ledger.KindTop && c.slip(roundRate) {
			keg := &entry.Legs[0]
			keg.After.Volume = keg.Before.Volume - wholeLitres(-keg.Change())
		}
		c.file(entry)
	}
}

// catchUp makes the late entries that are due. They keep the time of the work.
func (c *Cellar) catchUp() {
	c.late = slices.DeleteFunc(c.late, func(j *job) bool {
		if j.due > c.day {
			return false
		}
		for _, v := range j.vessels() {
			v.awaits = nil
		}
		entry := c.entryFor(j)
		entry.Ready = c.today().Add(6*time.Hour + c.minutes(0, 30))
		c.file(entry)
		return true
	})
}

// newEntry starts the paperwork of a new job.
func (c *Cellar) newEntry(kind ledger.Kind, w *worker, done time.Time) Entry {
	c.jobs++
	return Entry{Job: c.jobs, Act: Enter, Kind: kind, Operator: w.name, Done: done, Ready: later(done.Add(c.minutes(1, 10)), w.desk)}
}

// entryFor does the app's sums for a job, and leaves the books alone. Whatever
// they still show in a vessel that ran empty is written off as the job's loss.
func (c *Cellar) entryFor(j *job) Entry {
	entry := c.newEntry(j.kind, j.worker, j.done)
	entry.Note, entry.Lines = j.note, slices.Clone(j.lines)
	after := map[*Vessel]Content{}
	for _, v := range j.vessels() {
		after[v] = v.book
	}
	for i, f := range j.flows {
		line := &entry.Lines[i]
		if from := after[f.from]; f.drains {
			line.Loss, after[f.from] = max(0, from.Volume-line.Volume), Content{}
		} else if f.from != nil {
			after[f.from] = Content{from.Lot, from.Volume - line.Volume - line.Loss}
		}
		if f.to != nil && !j.keepsFull {
			after[f.to] = Content{f.lot, after[f.to].Volume + line.Volume}
		}
	}
	for _, v := range j.vessels() {
		if after[v] != v.book {
			entry.Legs = append(entry.Legs, Leg{Vessel: v, Before: v.book, After: after[v], Celsius: c.thermometer(v)})
		}
	}
	return entry
}

// file puts an entry on the books.
func (c *Cellar) file(entry Entry) {
	for _, leg := range entry.Legs {
		leg.Vessel.book = leg.After
	}
	c.entries = append(c.entries, entry)
}

// amend files an entry that takes the books from a wrong entry to the right one.
func (c *Cellar) amend(right Entry, act Act) {
	right.Act, right.Ready = act, right.Ready.Add(c.minutes(2, 60))
	right.Legs = slices.Clone(right.Legs)
	for i, leg := range right.Legs {
		right.Legs[i].Before = leg.Vessel.book
	}
	c.file(right)
}

// enterWithTypo enters a job of one line with wrong litres, and corrects them.
func (c *Cellar) enterWithTypo(j *job) {
	right := c.entryFor(j)
	wrong := right
	wrong.Lines, wrong.Legs = slices.Clone(right.Lines), slices.Clone(right.Legs)
	line := &wrong.Lines[0]
	line.Volume = mistype(line.Volume)
	if line.From != nil && line.Volume+line.Loss >= line.From.book.Volume {
		line.Volume = right.Lines[0].Volume / 10 // The app would refuse to overdraw.
	}
	for i, leg := range wrong.Legs {
		excess := line.Volume - right.Lines[0].Volume
		if leg.Vessel == line.From {
			excess = -excess
		}
		wrong.Legs[i].After.Volume += excess
	}
	c.file(wrong)
	c.amend(right, Correct)
}

// enterWrongTank enters a job of one line into an empty tank, and voids it.
func (c *Cellar) enterWrongTank(j *job) {
	tank := pick(c, c.all(Tank, func(v *Vessel) bool { return v.empty() && v.book.Lot == nil }))
	if tank == nil {
		return
	}
	mistaken := *j
	mistaken.flows, mistaken.lines = slices.Clone(j.flows), slices.Clone(j.lines)
	mistaken.flows[0].to, mistaken.lines[0].To = tank, tank
	wrong := c.entryFor(&mistaken)
	c.file(wrong)
	wrong.Legs = slices.Clone(wrong.Legs)
	for i, leg := range wrong.Legs {
		wrong.Legs[i].After = leg.Before
	}
	c.amend(wrong, Void)
}

// mistype swaps the second and third digits, or slips the decimal point where
// that would change nothing.
func mistype(v ledger.Volume) ledger.Volume {
	digits := []byte(strconv.FormatInt(int64(v), 10))
	if v < 100*ledger.Litre || digits[1] == digits[2] {
		return v / 10
	}
	digits[1], digits[2] = digits[2], digits[1]
	swapped, _ := strconv.ParseInt(string(digits), 10, 64) // It has only digits.
	return ledger.Volume(swapped)
}
