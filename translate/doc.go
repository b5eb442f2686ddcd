// Package translate turns a cellar app's row changes into ledger events. It is
// pure: it has no clock, no I/O and no randomness, so the same changes always
// give the same events, live or from a backlog, with or without a restart.
//
// Package mapping reduces the app's rows to holdings, the volume of each lot in each
// vessel, and to operations. A transaction's net effect on one vessel is a leg. Each leg
// waits in the pairing window (window.go), and is then accounted for once, by the
// first of three steps that fits:
//
//  1. Stated (stated.go): an operation row names the vessel.
//  2. Inferred (inferred.go): package match finds it to be part of a job.
//  3. A reading (reading.go): someone typed a new volume.
//
// The first two only decide which legs make a movement. Once the earlier legs of its
// vessels have been booked (order.go), move.go has package book post it at 20 °C.
//
// The work from before the first snapshot goes the same way (history.go).
package translate
