// Package translate turns a cellar app's row changes into ledger events. It is
// pure: it has no clock, no I/O and no randomness, so the same changes always
// give the same events, live or from a backlog, with or without a restart.
//
// Whatever the app's shape, its rows are reduced to holdings: the volume of each
// lot in each vessel. A transaction's net effect on one vessel is a leg. Each
// leg waits in the pairing window, and is then accounted for once, by the first
// of three steps that fits:
//
//  1. Stated (stated.go): an operation row names the vessel.
//  2. Inferred (inferred.go): falls and rises in different vessels balance.
//  3. A reading (reading.go): someone typed a new volume.
//
// The first two only decide which legs make a movement. movement.go then books
// it at 20 °C, when the earlier legs of its vessels have been booked.
package translate
