// Package sink is the durable log: a ledger's events, and beside them all that
// its one writer must remember. Both are committed together or not at all.
//
// The subpackages kafka and embedded implement [Log], and pass one shared
// conformance suite.
package sink
