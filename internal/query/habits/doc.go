// Package habits shows where capture is weak: litres that readings had to set
// right without a known cause, and work that was entered long after it was done.
//
// An entry is late by the time from the work to its commit in the app. The time
// from there to the ledger is the bridge's, and is told apart, so that a bridge
// that was stopped makes nobody look late. The period's events are read once, and
// none is kept.
package habits
