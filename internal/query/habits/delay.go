package habits

import (
	"cmp"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

const day = 24 * time.Hour

// Band is a range of delays between work and its entry.
type Band int

// The bands. Each includes its upper end.
const (
	WithinDay Band = iota
	WithinThreeDays
	WithinWeek
	WithinMonth // of 30 days
	Longer
	// Untimed is for entries that do not say when the work was done. They take the
	// time of their commit, so they would all look prompt.
	Untimed
)

// String returns the band's name in JSON and CSV.
func (b Band) String() string {
	return [...]string{"within_1_day", "within_3_days", "within_7_days", "within_30_days", "over_30_days", "untimed"}[b]
}

func bandOf(delay time.Duration) Band {
	for band, most := range [...]time.Duration{day, 3 * day, 7 * day, 30 * day} {
		if delay <= most {
			return Band(band)
		}
	}
	return Longer
}

// entered reports whether somebody entered an event. The bridge books opening
// balances, restates and the differences of a resync by itself.
func entered(e *ledger.Event) bool {
	return e.Kind != ledger.KindOpeningBalance && e.Kind != ledger.KindRestate && e.Evidence.Origin != ledger.OriginSnapshot
}

// delayOf returns how long after the work an entry was made, if that is known.
func delayOf(e *ledger.Event, zone *time.Location) (delay time.Duration, known bool) {
	if e.Evidence.Origin != ledger.OriginLog {
		// A poll or a file says when the entry was seen, and a correction when the office got to it.
		return 0, false
	}
	made := cmp.Or(e.Evidence.CommitTime, e.RecordedTime)
	if e.EventTime.Equal(made) {
		// A bare date of the same day is replaced by the commit time too, and is prompt.
		return 0, e.Evidence.StatedTime == made.In(zone).Format(time.DateOnly)
	}
	return max(made.Sub(e.EventTime), 0), true
}

// Delay is a length of time, and the event that it was found at.
type Delay struct {
	Duration time.Duration
	Seq      int64
}

func (d *Delay) keepLongest(other Delay) {
	if other.Duration > d.Duration {
		*d = other
	}
}

// heldUpAfter is the time from the app to the ledger above which an entry was held up.
const heldUpAfter = time.Hour

// Bridge is the delay that is nobody's habit: from the app's commit to the ledger.
type Bridge struct {
	// HeldUp counts the entries that took longer than an hour.
	HeldUp  int
	Longest Delay
}

func (b *Bridge) add(e *ledger.Event) {
	// A count has the time at which it was taken, and never waited for the bridge.
	if e.Evidence.CommitTime.IsZero() || e.Evidence.Request != "" {
		return
	}
	lag := e.RecordedTime.Sub(e.Evidence.CommitTime)
	b.Longest.keepLongest(Delay{lag, e.Seq})
	if lag > heldUpAfter {
		b.HeldUp++
	}
}
