package translate

import (
	"time"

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
		today := len(stated) == len(time.DateOnly) && stated == committed.In(t.plan.Zone).Format(time.DateOnly)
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
