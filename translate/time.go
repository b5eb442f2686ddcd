package translate

import (
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

// parseTime reads a time as apps store it: with a zone, without one, as a date,
// or as seconds or milliseconds since 1970.
func parseTime(text string, zone *time.Location) (at time.Time, ok bool) {
	text = strings.TrimSpace(text)
	layouts := []string{time.DateTime, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04"}
	if len(text) == len(time.DateOnly) {
		layouts = []string{time.DateOnly}
	} else if strings.HasSuffix(text, "Z") {
		layouts = layouts[1:]
	}
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return at, true
		}
	}
	// Smaller numbers are more likely dates such as 20260301 than times in 1970.
	switch n, ok := number(capture.Value{Text: text}); {
	case ok && n >= 1e8 && n < 1e11:
		return time.UnixMilli(int64(n * 1000)), true
	case ok && n >= 1e11 && n < 1e13:
		return time.UnixMilli(int64(n)), true
	}
	return time.Time{}, false
}

// plausibleTime is parseTime less the placeholders that apps write for "no time",
// and less times more than a day after the commit.
func (t *Translator) plausibleTime(text string, committed time.Time) (time.Time, bool) {
	at, ok := parseTime(text, t.plan.zone)
	return at, ok && at.Year() > 1970 && !at.After(committed.Add(24*time.Hour))
}

// eventTime returns when something happened, and the stated time too if that
// could not be taken as it was.
func (t *Translator) eventTime(stated string, committed time.Time) (at time.Time, kept string) {
	at = committed
	if stated != "" {
		parsed, ok := t.plausibleTime(stated, committed)
		// Today's bare date must not put the work before this morning's.
		today := len(stated) == len(time.DateOnly) && stated == committed.In(t.plan.zone).Format(time.DateOnly)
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
