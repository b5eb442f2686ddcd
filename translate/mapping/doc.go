// Package mapping says what the rows of a cellar app mean. A [Mapping] names the
// tables and columns, and [Compile] checks it against the source and gives a [Plan].
//
// The plan's tables read rows: a volume row gives [Wine], a vessel's or lot's row a
// subject, a sensor's row a [Probe], and a row of the app's log a [Statement]. A
// [Mirror] remembers the rows, so that a change can be compared with what it replaced.
//
// The package does no I/O, and decides nothing about what is booked.
package mapping
