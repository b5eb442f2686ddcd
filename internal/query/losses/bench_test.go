package losses

import (
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/limits"
	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/projection"
)

// BenchmarkAsk compares five years by lot with only reading their events, and
// the last month with the five years.
func BenchmarkAsk(b *testing.B) {
	shape := ledgertest.Large(0.02)
	_, store := projected(b, shape)
	q := Question{By: ByLot, Zone: time.UTC, Limits: limits.Default()}
	q.Limits.Jurisdiction = "de"
	lastMonth := q
	lastMonth.From = new(shape.End().AddDate(0, -1, 0))
	var reading, whole, month time.Duration
	timed := func(into *time.Duration, work func()) {
		began := time.Now()
		work()
		*into += time.Since(began)
	}
	for b.Loop() {
		timed(&reading, func() {
			if err := store.Each(projection.Query{Standing: true, Moving: true}, func(projection.Entry) error { return nil }); err != nil {
				b.Fatal(err)
			}
		})
		timed(&whole, func() { ask(b, store, q) })
		timed(&month, func() { ask(b, store, lastMonth) })
	}
	b.ReportMetric(float64(whole)/float64(reading), "whole/reading")
	b.ReportMetric(float64(month)/float64(whole), "month/whole")
}
