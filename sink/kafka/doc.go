// Package kafka keeps a ledger in three topics of one partition each: T holds the
// events and nothing else, T.state all that the writer remembers, and T.inbox the
// requests of other processes. One transaction covers T and T.state.
//
// The package uses franz-go for connections, authentication and the wire format,
// but sends the protocol's requests itself. A general-purpose producer recovers
// from some errors by asking for a new epoch, which is just what a displaced
// writer must never do, and a general-purpose consumer hides the offsets that
// tell where the committed log ends. docs/internals/formats.md describes the records.
package kafka
