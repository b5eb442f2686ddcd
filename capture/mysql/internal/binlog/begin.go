package binlog

import (
	"encoding/hex"
	"time"

	"github.com/go-mysql-org/go-mysql/replication"
)

// Begin is the event with which every transaction starts.
type Begin struct {
	// GTID is zero where the server gives none.
	GTID GTID
	// Committed is the commit time on this server, and Original that on the server
	// where the transaction first ran. Only MySQL 8 and later have them.
	Committed, Original time.Time
	// Open says that the transaction lasts until an event ends it. Otherwise it
	// is one statement, unless that statement is BEGIN.
	Open bool
	// Void marks the start or the rollback of MariaDB's two-phase ALTER, which
	// carry the statement's text but not its effect.
	Void bool
}

// Begins reports whether the event starts a transaction.
func (e Event) Begins() bool {
	switch e.Type {
	case replication.GTID_EVENT, replication.ANONYMOUS_GTID_EVENT, replication.GTID_TAGGED_LOG_EVENT, replication.MARIADB_GTID_EVENT:
		return true
	}
	return false
}

// Begin decodes an event that [Event.Begins].
func (e Event) Begin() (begin Begin, err error) {
	if e.Type == replication.MARIADB_GTID_EVENT {
		return e.mariaDBBegin()
	}
	var event replication.GtidTaggedLogEvent
	decoder := replication.Event(&event.GTIDEvent)
	if e.Type == replication.GTID_TAGGED_LOG_EVENT {
		decoder = &event
	}
	if err := decode(decoder, e.Body); err != nil || len(event.SID) != replication.SidLength {
		return begin, ErrDamaged
	}
	begin.Committed, begin.Original = event.ImmediateCommitTime(), event.OriginalCommitTime()
	if e.Type != replication.ANONYMOUS_GTID_EVENT {
		begin.GTID = GTID{Origin: FormatUUID(event.SID), Number: uint64(event.GNO)}
		if tag := event.Tag.String(); tag != "" {
			begin.GTID.Origin += ":" + tag
		}
	}
	return begin, nil
}

func (e Event) mariaDBBegin() (Begin, error) {
	const xaPrepared, xaCompleted = 0x40, 0x80
	const alterStarted, alterRolledBack = 0x02, 0x08

	c := Cursor{Rest: e.Body}
	number, domain, flags := c.Uint(8), c.Uint(4), c.Int(1)
	if flags&replication.BINLOG_MARIADB_FL_GROUP_COMMIT_ID != 0 {
		c.Bytes(8)
	}
	if flags&(xaPrepared|xaCompleted) != 0 {
		c.Bytes(4)
		c.Bytes(c.Int(1) + c.Int(1))
	}
	return Begin{
		GTID: mariaDBGTID(domain, uint64(e.ServerID), number),
		Open: flags&replication.BINLOG_MARIADB_FL_STANDALONE == 0,
		Void: len(c.Rest) > 0 && c.Rest[0]&(alterStarted|alterRolledBack) != 0,
	}, c.Err
}

// Earlier decodes the event at the head of a file that lists the GTIDs before it.
func (e Event) Earlier() (GTIDSet, error) {
	if e.Type == replication.PREVIOUS_GTIDS_EVENT {
		return mysqlEarlier(e.Body)
	}
	set, c := GTIDSet{}, Cursor{Rest: e.Body}
	for count := c.Int(4) & (1<<28 - 1); count > 0 && c.Err == nil; count-- {
		set.Add(mariaDBGTID(c.Uint(4), c.Uint(4), c.Uint(8)))
	}
	return set, c.Err
}

func mysqlEarlier(body []byte) (GTIDSet, error) {
	set, c := GTIDSet{}, Cursor{Rest: body}
	count := c.Uint(8)
	tagged := count>>56 == 1 // The format's number then stands on both sides of the count.
	if tagged {
		count = count << 8 >> 16
	}
	for ; count > 0; count-- {
		uuid := c.Bytes(replication.SidLength)
		if c.Err != nil {
			break
		}
		origin := FormatUUID(uuid)
		if tagged {
			if tag := c.Bytes(c.Int(1) >> 1); len(tag) > 0 {
				origin += ":" + string(tag)
			}
		}
		for spans := c.Uint(8); spans > 0 && c.Err == nil; spans-- {
			set.add(origin, span{c.Uint(8), c.Uint(8) - 1})
		}
	}
	return set, c.Err
}

// decode guards go-mysql's decoders, which panic on an event that is too short.
func decode(event replication.Event, body []byte) (err error) {
	defer func() {
		if recover() != nil {
			err = ErrDamaged
		}
	}()
	return event.Decode(body)
}

// FormatUUID spells sixteen bytes as a UUID.
func FormatUUID(b []byte) string {
	digits := hex.EncodeToString(b)
	return digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]
}
