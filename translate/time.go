package translate

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// plausibleTime is parseTime less the placeholders that apps write for "no time",
// and less times more than a day after the commit.
func (t *Translator) plausibleTime(text string, committed time.Time) (time.Time, bool) {
	at, ok := mapping.ParseTime(text, t.plan.Zone)
	return at, ok && at.Year() > 1970 && !at.After(committed.Add(24*time.Hour))
}

// eventTime returns when something happened, and the stated time too if that
// could not be taken as it was.
func (t *Translator) eventTime(stated string, committed time.Time) (at time.Time, kept string) {
	at = committed
	if stated != "" {
		parsed, ok := t.plausibleTime(stated, committed)
		// Today's bare date must not put the work before this morning's.
		_, bare := mapping.ParseDay(stated, t.plan.Zone)
		today := bare && t.endOfDay(parsed).Equal(t.endOfDay(committed))
		if ok && !today {
			at = parsed
		} else {
			kept = stated
		}
	}
	if at.Before(t.progress.Opened) {
		return t.progress.Opened, stated
	}
	return at, kept
}

func (t *Translator) endOfDay(at time.Time) time.Time {
	year, month, day := at.In(t.plan.Zone).Date()
	return time.Date(year, month, day+1, 0, 0, 0, 0, t.plan.Zone)
}

// jitter is how far commit times may be out of order while the source's clock is right.
const jitter = time.Minute

// advance moves the clock on to a commit's time. If the source's clock was set back, or
// one commit was dated far ahead, windows run on from where they were.
func (p *progress) advance(to time.Time) time.Time {
	switch {
	case to.IsZero():
		return p.Clock
	case p.Clock.Sub(to.Add(p.Skew)) > jitter:
		p.Skew = p.Clock.Sub(to)
	case p.Skew > 0 && to.Add(p.Skew).Sub(p.Clock) > p.Skew-jitter && p.Clock.Sub(to) <= jitter:
		p.Skew = 0 // The source's clock is back where it was.
	}
	to = to.Add(p.Skew)
	if to.After(p.Clock) {
		p.Clock = to
	}
	return p.Clock
}

// raiseIfUnreadable raises one finding for all times that are written in one unknown way.
func (t *Translator) raiseIfUnreadable(stated string, at *commit) {
	_, ok := mapping.ParseTime(stated, t.plan.Zone)
	if ok || strings.Trim(stated, "0-:. ") == "" { // Zeros mean "no time".
		return
	}
	form := strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) || unicode.IsLetter(r) {
			return -1
		}
		return r
	}, stated)
	t.raise(Finding{Kind: UnreadableTime, Time: at.Time, Message: fmt.Sprintf(
		"The app gives the time %.60q, which cannot be read, so such work is dated when it was saved. "+
			"Under `time`, map a column or an expression that gives one such as 2026-03-31 14:30.", stated)}, nil, form)
}

// raiseIfBelowZero raises a finding if work is dated on a day when its vessel did not hold the wine.
func (t *Translator) raiseIfBelowZero(v *vessel, e *ledger.Event, seq int64) {
	if e.EventTime.Unix() >= v.Rose || v.Book() < 0 {
		return
	}
	evening := t.endOfDay(e.EventTime)
	if evening.Unix() > v.Rose {
		return
	}
	held := v.Book()
	for _, later := range t.since(v, evening) {
		held -= postedTo(v, &later)
	}
	if held >= -t.tolerance().slack(postedTo(v, e)) {
		return
	}
	t.raise(Finding{Kind: BelowZero, Time: e.Evidence.CommitTime, Seq: seq, Message: fmt.Sprintf(
		"Event %d (%s) is dated %s, and leaves %s with %s on that day. Correct its date in the app, or else that of the work which filled the vessel, and reject this.",
		seq, e.Kind, e.EventTime.In(t.plan.Zone).Format(time.DateOnly), v.Name, t.spell(held))}, v, strconv.FormatInt(seq, 10))
}

func postedTo(v *vessel, e *ledger.Event) (posted ledger.Volume) {
	for _, p := range e.Postings {
		if p.VesselID == v.ID {
			posted += p.Volume
		}
	}
	return posted
}
