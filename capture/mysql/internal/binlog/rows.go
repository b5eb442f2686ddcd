package binlog

import (
	"math/bits"

	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"

	"github.com/cellarledger/cellarledger/capture"
)

// Rows is an event's changes to the rows of one table.
type Rows struct {
	TableID uint64
	Op      capture.Op
	// Images are the encoded rows, which a replica logs as its primary did.
	Images []byte

	width         int
	before, after []byte // a bit for each column that the images hold
	partial       bool
	compressed    bool
}

// Cell is one column of one row image.
type Cell struct {
	State State
	Data  []byte
}

// State says what an image holds of a column.
type State uint8

// What an image can hold of a column.
const (
	Absent State = iota
	Null
	Whole
	// Edits are the changes to a JSON document, in place of the document.
	Edits
)

// Op says what the event does to rows. It is zero for any other kind of event.
func (e Event) Op() capture.Op {
	switch e.Type {
	case replication.WRITE_ROWS_EVENTv1, replication.WRITE_ROWS_EVENTv2, replication.MARIADB_WRITE_ROWS_COMPRESSED_EVENT_V1:
		return capture.Insert
	case replication.UPDATE_ROWS_EVENTv1, replication.UPDATE_ROWS_EVENTv2, replication.MARIADB_UPDATE_ROWS_COMPRESSED_EVENT_V1,
		replication.PARTIAL_UPDATE_ROWS_EVENT:
		return capture.Update
	case replication.DELETE_ROWS_EVENTv1, replication.DELETE_ROWS_EVENTv2, replication.MARIADB_DELETE_ROWS_COMPRESSED_EVENT_V1:
		return capture.Delete
	}
	return 0
}

// Rows decodes the head of an event that has an [Event.Op].
func (e Event) Rows() (Rows, error) {
	c := Cursor{Rest: e.Body}
	r := Rows{
		TableID: c.Uint(6), Op: e.Op(),
		partial:    e.Type == replication.PARTIAL_UPDATE_ROWS_EVENT,
		compressed: e.Type >= replication.MARIADB_WRITE_ROWS_COMPRESSED_EVENT_V1,
	}
	c.Bytes(2) // flags
	if version2 := e.Type >= replication.WRITE_ROWS_EVENTv2 && !r.compressed; version2 {
		c.Bytes(c.Int(2) - 2)
	}
	r.width = c.Packed()
	if r.Op != capture.Insert {
		r.before = c.Bytes(bitmapSize(r.width))
	}
	if r.Op != capture.Delete {
		r.after = c.Bytes(bitmapSize(r.width))
	}
	r.Images = c.Rest
	return r, c.Err
}

// Each splits every row into before and after, which have a cell for each field,
// and calls row. An insert leaves before alone, and a delete after.
func (r Rows) Each(fields []Field, before, after []Cell, row func() error) error {
	c := Cursor{Rest: r.Images}
	if r.compressed {
		c.Rest, c.Err = inflate(r.Images)
	}
	if r.width != len(fields) {
		return ErrDamaged
	}
	// An insert of nothing but defaults can have an empty minimal image.
	for first := r.Op == capture.Insert; len(c.Rest) > 0 || first; first = false {
		left := len(c.Rest)
		if r.Op != capture.Insert {
			split(&c, fields, r.before, nil, before)
		}
		if r.Op != capture.Delete {
			split(&c, fields, r.after, r.editedDocuments(&c, fields), after)
		}
		if c.Err != nil || left > 0 && len(c.Rest) == left {
			return ErrDamaged
		}
		if err := row(); err != nil {
			return err
		}
	}
	return c.Err
}

// editedDocuments reads a bit for each JSON column, set if the image holds edits.
func (r Rows) editedDocuments(c *Cursor, fields []Field) []byte {
	if !r.partial || c.Packed()&int(replication.EnumBinlogRowValueOptionsPartialJsonUpdates) == 0 {
		return nil
	}
	documents := 0
	for _, f := range fields {
		if f.Type == mysql.MYSQL_TYPE_JSON {
			documents++
		}
	}
	return c.Bytes(bitmapSize(documents))
}

func split(c *Cursor, fields []Field, present, edited []byte, cells []Cell) {
	count := 0
	for i, b := range present {
		// The bits that pad the last byte may be set.
		count += bits.OnesCount8(b << max(0, 8*(i+1)-len(fields)))
	}
	nulls := c.Bytes(bitmapSize(count))

	held, documents := 0, 0
	for i := range fields {
		f, state := &fields[i], Whole
		if f.Type == mysql.MYSQL_TYPE_JSON {
			if bit(edited, documents) {
				state = Edits
			}
			documents++
		}
		if !bit(present, i) {
			cells[i] = Cell{State: Absent}
			continue
		}
		switch {
		case bit(nulls, held):
			cells[i] = Cell{State: Null}
		case f.prefix > 0:
			cells[i] = Cell{state, c.Bytes(c.Int(f.prefix))}
		default:
			cells[i] = Cell{state, c.Bytes(f.size)}
		}
		held++
	}
}

func bitmapSize(bits int) int { return (bits + 7) / 8 }

func bit(bitmap []byte, i int) bool { return i/8 < len(bitmap) && bitmap[i/8]&(1<<(i%8)) != 0 }
