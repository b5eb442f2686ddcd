package versions

import (
	"cmp"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

// A log of work grows for ever, so only its rows from a floor upwards are watched.
// The highest key seen would not do as that floor: keys are drawn before their
// transactions commit, and recent rows are edited and voided.

// watchedFor is how long a row, or a gap between rows, is watched at least.
const watchedFor = time.Hour

var plainDecimal = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?$`)

// serial returns a key's text if it is one number, and else "".
func serial(key ...capture.Value) string {
	if len(key) == 1 && key[0].Type == capture.Number && plainDecimal.MatchString(key[0].Text) {
		return key[0].Text
	}
	return ""
}

// compareSerials orders numbers exactly, with "" before them all.
func compareSerials(a, b string) int {
	if a == "" || b == "" || !strings.ContainsAny(a, "-.") && !strings.ContainsAny(b, "-.") {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	}
	x, _ := new(big.Rat).SetString(a) // They are plain decimals.
	y, _ := new(big.Rat).SetString(b)
	return x.Cmp(y)
}

// order puts the rows of tables that grow into the order of their numbers, which is
// that of their making, however they were read.
func (r *reading) order() {
	for _, t := range r.tables {
		if r.recent > 0 && (t.ChangesOnly || t.Latest) && len(t.key) == 1 {
			compare := func(a, b capture.Row) int { return compareSerials(serial(a[t.key[0]]), serial(b[t.key[0]])) }
			slices.SortStableFunc(t.rows, compare)
			slices.SortStableFunc(t.changes, func(a, b capture.Change) int { return compare(a.New, b.New) })
		}
	}
}

// bound sets a log's floor, and forgets the rows below it.
func (t *table) bound(now *known, recent int, at time.Time) {
	if t.found {
		now.Floor, now.Next, now.Due = t.was.Floor, t.was.Next, t.was.Due
	}
	switch {
	case !t.found:
		now.Floor = newest(now.rows, recent)
	case now.Next == "" && len(now.rows) > recent:
		now.Next = newest(now.rows, recent)
		if now.Next != "" {
			now.Due = at.Add(watchedFor).UTC()
		}
		return
	case now.Next != "" && !at.Before(now.Due):
		// Rows may have been deleted since, and the newest stay watched whatever their age.
		if still := newest(now.rows, recent); still != "" {
			now.Floor = slices.MinFunc([]string{now.Next, still}, compareSerials)
		}
		now.Next, now.Due = "", time.Time{}
	default:
		return
	}
	if now.Floor != "" {
		maps.DeleteFunc(now.rows, func(key string, _ uint64) bool {
			s := serial(unpack(key)...)
			return s != "" && compareSerials(s, now.Floor) < 0
		})
	}
}

// newest returns the lowest of the n highest numbers among the keys, or "" if there
// are fewer rows than n, or no numbers.
func newest(rows hashes, n int) string {
	if len(rows) < n {
		return ""
	}
	serials := make([]string, 0, len(rows))
	for key := range rows {
		if s := serial(unpack(key)...); s != "" {
			serials = append(serials, s)
		}
	}
	if len(serials) == 0 {
		return ""
	}
	slices.SortFunc(serials, compareSerials)
	return serials[max(0, len(serials)-n)]
}
