// Package consumer reads a cellar ledger from Kafka through segmentio/kafka-go.
// It yields only committed events, each checked against the one before it.
//
// kafka-go's own Reader is not enough. At v0.4.51 it returns the records of
// aborted transactions even with ReadCommitted, and the hash chain cannot sort
// them out: an aborted event follows the head just as well as the committed one
// that took its place. This package sends its own fetch requests through
// kafka-go's Transport, where the broker's list of aborted transactions is in sight.
//
// There is no consumer group. A ledger is one partition, and a [Position] belongs
// in the caller's own store, in one write with what was made of the events.
package consumer
