// Package rules holds what every log asks of its callers, so that what one log
// takes, any other takes too.
package rules

import (
	"errors"
	"fmt"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// Pulse is how often a commit that keeps growing gives a sign of life.
const Pulse = sink.ClaimLife / 5

// ErrClosed is what a writer answers after Close.
var ErrClosed = errors.New("the writer is closed: acquire the log again")

// Extend checks a batch and returns the head that follows it.
func Extend(head ledger.Head, batch sink.Batch) (ledger.Head, error) {
	for _, record := range batch.Records {
		if !record.Extends(head) {
			return ledger.Head{}, fmt.Errorf("%w: event %d was not made to follow the log's event %d; start again from the log's state",
				ledger.ErrBrokenChain, record.Head().Seq, head.Seq)
		}
		head = record.Head()
	}
	for _, entry := range batch.Entries {
		if err := fits("state entry", entry.Key, entry.Value); err != nil {
			return ledger.Head{}, err
		}
	}
	for _, outcome := range batch.Outcomes {
		if err := fits("outcome", outcome.Key, outcome.Body); err != nil {
			return ledger.Head{}, err
		}
	}
	return head, nil
}

// Request checks a request before it enters the inbox.
func Request(request sink.Request) error {
	if request.Key == "" {
		return errors.New("a request needs a key, so that it is carried out only once")
	}
	return fits("request", request.Key, request.Body)
}

// Claim checks a claim before it displaces another.
func Claim(claim sink.Claim) error {
	if claim.Writer == "" {
		return errors.New("a claim needs a Writer: without one it reads as given up")
	}
	return nil
}

// AnsweredTwice is the refusal of a second outcome, and with it of the events
// that carrying out a request again would double.
func AnsweredTwice(key string) error {
	return fmt.Errorf("request %.80q has an outcome already, and must not be carried out again", key)
}

// Present returns a copy of value that is never nil. Both logs store nil as
// "there is none", which an empty value is not.
func Present(value []byte) []byte { return append([]byte{}, value...) }

func fits(what, key string, value []byte) error {
	if size := len(key) + len(value); size > sink.MaxEntryBytes {
		return fmt.Errorf("%s %.80q takes %d bytes, and %d is the most: divide it", what, key, size, sink.MaxEntryBytes)
	}
	return nil
}
