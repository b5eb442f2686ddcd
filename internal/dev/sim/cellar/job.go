package cellar

import (
	"math"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// A job is work that moves wine.
type job struct {
	kind  ledger.Kind
	note  string
	flows []flow
	// lot names the wine that arrives, if it is not to keep its name.
	lot *Lot
	// counted says that the litres are known without a meter, as those of
	// bottles and barrels are.
	counted bool
	// keepsFull says that the books take the destinations to be always full.
	keepsFull bool
	// minor jobs fill and empty nothing, so they can be forgotten.
	minor bool

	worker *worker
	done   time.Time
	lines  []Line // one for each flow, as measured
	due    int    // the day on which a late entry is made
}

// A flow is in litres at the wine's own temperature.
type flow struct {
	from, to     *Vessel
	amount, loss float64
	// drains says that this flow takes the last of from: the rest is lost.
	drains bool
	lot    *Lot // of the destination afterwards
}

// worker is one of the staff, today.
type worker struct {
	name string
	free time.Time
	// desk is when they sit down to the day's paperwork, or zero if they enter
	// each job as they finish it.
	desk time.Time
}

// clockIn starts the working day. About half of the staff leave their paperwork
// for its end, so that they are at the app together.
func (c *Cellar) clockIn() {
	c.crew = nil
	for _, name := range Staff {
		w := &worker{name: name, free: c.today().Add(6*time.Hour + c.minutes(0, 30))}
		if c.chance(0.5) {
			w.desk = c.today().Add(15*time.Hour + c.minutes(0, 20))
		}
		c.crew = append(c.crew, w)
	}
}

// spend keeps a worker and some vessels busy, and returns when the work is done.
func (w *worker) spend(duration time.Duration, vessels []*Vessel) time.Time {
	for _, v := range vessels {
		w.free = later(w.free, v.busyUntil)
	}
	w.free = w.free.Add(duration)
	for _, v := range vessels {
		v.busyUntil = w.free
	}
	return w.free
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// do moves the wine, and then sees to the paperwork.
func (c *Cellar) do(j job) {
	if j.worker == nil {
		j.worker = pick(c, c.crew)
	}
	duration := c.minutes(25, 80)
	if j.minor {
		duration = c.minutes(3, 20)
	}
	j.done = j.worker.spend(duration, j.vessels())
	for i := range j.flows {
		j.lines = append(j.lines, c.pump(&j, &j.flows[i]))
	}
	c.paperwork(&j)
}

// pump carries out a flow, and returns what the worker writes down.
func (c *Cellar) pump(j *job, f *flow) Line {
	moving := wine{lot: j.lot, celsius: c.ambient()}
	if f.from != nil {
		moving = f.from.wine
	}
	line := Line{From: f.from, To: f.to, Volume: c.meter(f.amount), Loss: c.figure(f.loss)}
	if j.counted {
		line.Volume = ledger.Volume(math.Round(f.amount * float64(ledger.Litre)))
	}
	moving.litres = f.amount / moving.expansion()
	if f.drains {
		f.from.wine = wine{}
	} else if f.from != nil {
		f.from.wine.litres -= moving.litres + f.loss/moving.expansion()
	}
	if f.to != nil {
		f.to.pour(moving)
		if f.to.Class == Lees {
			f.to.wine.lot, f.to.wine.stage = c.lees, aged
		} else if j.lot != nil {
			f.to.wine.lot = j.lot
		}
		f.lot = f.to.wine.lot
	}
	return line
}

// vessels lists those that the job touches, each once.
func (j *job) vessels() []*Vessel {
	var vessels []*Vessel
	for _, f := range j.flows {
		for _, v := range []*Vessel{f.from, f.to} {
			if v != nil && !slices.Contains(vessels, v) {
				vessels = append(vessels, v)
			}
		}
	}
	return vessels
}
