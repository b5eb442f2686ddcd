package dates_test

import (
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
)

func TestPeriod(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"2026":                   "2026 2025-12-31T23 2026-12-31T23",
		"2026q2":                 "2026-Q2 2026-03-31T22 2026-06-30T22",
		"2026-3":                 "2026-03 2026-02-28T23 2026-03-31T22",
		"2026-03-29":             "2026-03-29 2026-03-28T23 2026-03-29T22",
		"2026-01..2026-03":       "2026-Q1 2025-12-31T23 2026-03-31T22",
		"2026-02..2026-04":       "2026-02..2026-04 2026-01-31T23 2026-04-30T22",
		"2026-02-01..2026-02-28": "2026-02 2026-01-31T23 2026-02-28T23",
		"2025-Q4..2026-01-15":    "2025-10-01..2026-01-15 2025-09-30T22 2026-01-15T23",
		"2026-04..2026-03":       "ends before it begins",
		"01/02/2026":             "is ambiguous",
		"2026-13":                "is not a period",
		"2026-Q5":                "is not a period",
		"2026-02-30":             "is not a period",
		"2026-03..":              "is not a period",
	} {
		span, err := dates.Period(text, berlin)
		got := span.Name + span.From.UTC().Format(" 2006-01-02T15") + span.Until.UTC().Format(" 2006-01-02T15")
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
