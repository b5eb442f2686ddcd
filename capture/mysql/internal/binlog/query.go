package binlog

import (
	"github.com/go-mysql-org/go-mysql/replication"
	"github.com/pingcap/tidb/pkg/parser/charset"
)

// Query is a statement that was logged as text.
type Query struct {
	// Database is the session's default one.
	Database []byte
	// Text is in the client's character set.
	Text    []byte
	SQLMode uint64
	// Failed says that the statement ended in an error after it had some effect.
	Failed bool

	collation int
}

// Query decodes a query event, a compressed one, or the one that runs LOAD DATA.
func (e Event) Query() (q Query, err error) {
	c := Cursor{Rest: e.Body}
	c.Bytes(4 + 4) // thread and duration
	databaseSize := c.Int(1)
	q.Failed = c.Uint(2) != 0
	statusSize := c.Int(2)
	if e.Type == replication.EXECUTE_LOAD_QUERY_EVENT {
		c.Bytes(4 + 4 + 4 + 1) // where the file is named, and what becomes of duplicates
	}
	q.readStatus(Cursor{Rest: c.Bytes(statusSize)})
	q.Database = c.Bytes(databaseSize)
	c.Bytes(1)
	q.Text, err = c.Rest, c.Err
	if err == nil && e.Type == replication.MARIADB_QUERY_COMPRESSED_EVENT {
		q.Text, err = inflate(q.Text)
	}
	return q, err
}

// readStatus reads the session's variables as far as the character sets. The
// servers agree on those that come before, and on little that comes after.
func (q *Query) readStatus(c Cursor) {
	const flags, sqlMode, autoIncrement, charsets, catalog = 0, 1, 3, 4, 6
	for len(c.Rest) > 0 {
		switch c.Int(1) {
		case flags, autoIncrement:
			c.Bytes(4)
		case sqlMode:
			q.SQLMode = c.Uint(8)
		case catalog:
			c.Bytes(c.Int(1))
		case charsets:
			q.collation = c.Int(2)
			return
		default:
			return
		}
	}
}

// Charset names the character set of Text, or is empty if that is unknown.
func (q Query) Charset() string {
	const noPad, uca1400, perCharset = 1024, 2048, 256 // MariaDB's own ranges
	id := q.collation
	switch {
	case id >= uca1400 && id < uca1400+2*perCharset:
		return "utf8mb4"
	case id >= noPad && id < uca1400:
		id -= noPad
	}
	collation, err := charset.GetCollationByID(id)
	if err != nil {
		return ""
	}
	return collation.CharsetName
}
