package debezium

import (
	"encoding/json"
	"hash/fnv"
	"slices"

	"github.com/cellarledger/cellarledger/capture"
)

// mostTies bounds what a checkpoint holds of the changes at one place.
const mostTies = 1024

// mark is how far into the database's log one partition has come.
//
// A partition holds its share of the log in order, except that after a crash
// Debezium goes back and sends some of it again. So a change is a repeat if it is not
// past its own partition's mark. One mark for all would lose changes: in the crash,
// some partitions had received more than others.
type mark struct {
	place
	// Time is the latest commit time so far, in milliseconds.
	Time int64 `json:"time"`
	// Done are the earlier transactions that had the same Major.
	Done []string `json:"done,omitempty"`
	// Ties are the changes at this very place, as in a COPY: for the hash of each
	// key, that of what it last became. If there are none, no more can come.
	Ties    map[uint64]uint64 `json:"ties,omitempty"`
	Ordinal int64             `json:"ordinal,omitempty"`
	// Servers are the MySQL servers that have made changes, with the latest at the end.
	Servers []int64 `json:"servers,omitempty"`

	// first is the only change at this place so far, and not among the Ties yet:
	// most changes have a place to themselves, and need never be hashed.
	first *event
}

// relation is how a change relates to a mark.
type relation uint8

const (
	fresh relation = iota
	repeated
	// rewound is a change that is later than any before, at a place that was passed.
	rewound
	// unsure is a change at a loose place that was passed, and no older than those before.
	unsure
	// failedOver is a change from another server's binlog, whose places say nothing of repeats.
	failedOver
)

// gap returns the gap that a change of this standing shows, or nil.
func (s relation) gap(e *event) error {
	switch s {
	case rewound:
		return gapf("the database's log has gone back to %s (%s), as it does after a restore or on another server", e.place.label, locate(e.Record))
	case unsure:
		return gapf("the change at %s has a lower lsn than one before it, and no sequence that says whether it is a repeat: %s", locate(e.Record), leastSource)
	case failedOver:
		return gapf("the change at %s (%s) comes from another server's binlog, as after a failover, so what Debezium sends again cannot be told from what is new",
			e.place.label, locate(e.Record))
	default:
		return nil
	}
}

func (m *mark) judge(e *event) relation {
	order := e.place.compareMajor(m.place)
	switch {
	case m.Time == 0:
		return fresh
	case m.newServer(e) || order > 0 && m.loggedAgain(e):
		return failedOver
	case order > 0:
		return fresh
	case order < 0 && e.place.loose && e.time.UnixMilli() >= m.Time && e.place.Transaction != m.Transaction:
		return unsure
	case order < 0 && e.time.UnixMilli() > m.Time:
		return rewound
	case order < 0 || slices.Contains(m.Done, e.place.Transaction):
		return repeated
	case e.place.Transaction != m.Transaction:
		return fresh
	}
	switch order := e.place.compareMinor(m.place); {
	case order > 0:
		return fresh
	case order < 0 || len(m.ties()) == 0:
		return repeated
	}
	if key, content := e.hashes(); m.Ties[key] == content && e.ordinal <= m.Ordinal {
		return repeated
	}
	return fresh
}

// pass moves the mark to a change that is no repeat.
func (m *mark) pass(e *event) {
	switch sameMajor := m.Time != 0 && e.place.Major == m.Major; {
	case !sameMajor:
		m.Done, m.Ties, m.first = nil, nil, e
	case e.place.Transaction != m.Transaction:
		m.Done, m.Ties, m.first = append(m.Done, m.Transaction), nil, e
	case e.place.Minor != m.Minor || len(m.ties()) == 0:
		m.Ties, m.first = nil, e
	default:
		key, content := e.hashes()
		m.Ties[key] = content
	}
	m.noteServer(e)
	m.place, m.Time, m.Ordinal = e.place, max(m.Time, e.time.UnixMilli(), 1), e.ordinal
}

func (m *mark) ties() map[uint64]uint64 {
	if m.first != nil {
		key, content := m.first.hashes()
		m.Ties, m.first = map[uint64]uint64{key: content}, nil
	}
	return m.Ties
}

// end notes that a batch is over, and whether its transaction is known to be whole.
func (m *mark) end(whole bool) {
	if whole || len(m.ties()) > mostTies {
		m.Ties, m.first = nil, nil
	}
}

// hashes are of the row's identity, and of what the change made of it.
func (e *event) hashes() (key, content uint64) {
	sum := func(v any) uint64 {
		hash := fnv.New64a()
		_ = json.NewEncoder(hash).Encode(v) // It was decoded from JSON, or from Avro into the same types.
		return hash.Sum64()
	}
	content = sum([]any{e.op, e.before, e.after})
	if e.Key == nil || e.op == capture.Truncate {
		return content, content
	}
	return sum(e.Key), content
}
