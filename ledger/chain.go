package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"
)

// ErrBrokenChain marks an event that does not follow the one before it: a record
// was changed, removed, repeated or put in by someone else.
var ErrBrokenChain = errors.New("the hash chain is broken")

// Hash is the SHA-256 of an event's Avro single-object encoding.
type Hash [sha256.Size]byte

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText gives the hash in hex.
func (h Hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText reads a hash in hex.
func (h *Hash) UnmarshalText(text []byte) error {
	raw, err := hex.DecodeString(string(text))
	if err != nil || len(raw) != len(h) {
		return fmt.Errorf("%q is not a hash of 64 hex digits", text)
	}
	copy(h[:], raw)
	return nil
}

// Head is the last event of a chain. The zero Head is an empty ledger.
type Head struct {
	Seq          int64     `json:"seq"`
	Hash         Hash      `json:"hash"`
	RecordedTime time.Time `json:"recorded_ts"`
}

// Record is an event that has passed the contract and has its place in a chain.
// Logs take nothing else, and only [Head.Append] and [Head.Copy] make one.
type Record struct {
	id       string
	kind     Kind
	prevHash Hash
	head     Head
	data     []byte
}

// ID returns the event's id.
func (r Record) ID() string { return r.id }

// Kind returns the event's kind.
func (r Record) Kind() Kind { return r.kind }

// Data returns the event's Avro single-object encoding. Do not modify it.
func (r Record) Data() []byte { return r.data }

// Head returns the head of the chain that ends in this record.
func (r Record) Head() Head { return r.head }

// Extends reports whether the record is the next one after head.
func (r Record) Extends(head Head) bool {
	return r.head.Seq == head.Seq+1 && r.prevHash == head.Hash
}

// Append gives e the next seq, the head's hash and the time now, checks it
// against the contract, encodes it and moves the head on. If the clock has gone
// back, the head's time is used. After an error the head is as it was.
func (h *Head) Append(e *Event, now time.Time, past Past) (Record, error) {
	e.Seq, e.PrevHash = h.Seq+1, h.Hash
	e.EventTime = e.EventTime.UTC().Truncate(time.Microsecond)
	e.RecordedTime = now.UTC().Truncate(time.Microsecond)
	if e.RecordedTime.Before(h.RecordedTime) {
		e.RecordedTime = h.RecordedTime
	}
	if e.Postings == nil {
		e.Postings = []Posting{} // as Decode gives it
	}
	if err := Check(e, past); err != nil {
		return Record{}, err
	}
	data := encode(e)
	if len(data) > MaxEventBytes {
		return Record{}, contractError(e, fmt.Sprintf("it takes %d bytes, and %d is the most", len(data), MaxEventBytes))
	}
	*h = Head{Seq: e.Seq, Hash: sha256.Sum256(data), RecordedTime: e.RecordedTime}
	return Record{id: e.ID, kind: e.Kind, prevHash: e.PrevHash, head: *h, data: data}, nil
}

// Follow decodes the stored event that comes after the head, checks its link
// and that it balances, and moves the head on. It accepts kinds and accounts
// that it does not know; [Check] is stricter. After an error the head is as it was.
func (h *Head) Follow(data []byte) (Event, error) {
	e, err := Decode(data)
	switch {
	case err != nil:
	case e.Seq != h.Seq+1:
		err = fmt.Errorf("%w: event %d stands where event %d should", ErrBrokenChain, e.Seq, h.Seq+1)
	case e.PrevHash != h.Hash:
		err = fmt.Errorf("%w: event %d does not carry the hash of event %d, so one of them was changed", ErrBrokenChain, e.Seq, h.Seq)
	case e.RecordedTime.Before(h.RecordedTime):
		err = contractError(&e, "it was recorded before the event that it follows")
	default:
		err = contractError(&e, checkBalance(&e))
	}
	if err != nil {
		return Event{}, err
	}
	*h = Head{Seq: e.Seq, Hash: sha256.Sum256(data), RecordedTime: e.RecordedTime}
	return e, nil
}

// Copy is like [Head.Follow], and returns the stored event as a record for another
// log. The record keeps data, so its hash is the same whichever release encoded it.
func (h *Head) Copy(data []byte) (Record, error) {
	e, err := h.Follow(data)
	if err != nil {
		return Record{}, err
	}
	return Record{id: e.ID, kind: e.Kind, prevHash: e.PrevHash, head: *h, data: data}, nil
}
