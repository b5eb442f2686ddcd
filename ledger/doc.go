// Package ledger is the event that a cellar ledger is made of: its exact
// volumes, its data contract, its Avro encoding and the hash chain that links
// each event to the one before.
//
// A consumer passes each stored record to [Head.Follow]. A writer gets what it
// may store from [Head.Append], and in no other way.
package ledger
