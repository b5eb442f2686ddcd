package binlog

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"testing"

	"github.com/go-mysql-org/go-mysql/replication"
)

func signedEvent(end uint32, body string) []byte {
	raw := make([]byte, replication.EventHeaderSize)
	raw[4] = byte(replication.XID_EVENT)
	binary.LittleEndian.PutUint32(raw[9:], uint32(len(raw)+len(body)+crc32.Size))
	binary.LittleEndian.PutUint32(raw[13:], end)
	raw = append(raw, body...)
	return binary.LittleEndian.AppendUint32(raw, crc32.ChecksumIEEE(raw))
}

func TestAnyFlippedBitIsNoticed(t *testing.T) {
	raw := signedEvent(100, "body")
	for i := range 8 * len(raw) {
		raw[i/8] ^= 1 << (i % 8)
		if _, err := (&Dump{checksums: true}).follow(raw); !errors.Is(err, ErrDamaged) {
			t.Errorf("with bit %d flipped, got %v", i, err)
		}
		raw[i/8] ^= 1 << (i % 8)
	}
}

func TestOffsetsPassFourGigabytes(t *testing.T) {
	d := Dump{At: Place{Offset: 1<<32 - 10}, checksums: true}
	if event, err := d.follow(signedEvent(17, "body")); err != nil || string(event.Body) != "body" || d.At.Offset != 1<<32+17 {
		t.Errorf("got %q and %v at %d", event.Body, err, d.At.Offset)
	}
}

func FuzzEvents(f *testing.F) {
	const layout = "\x03\x03\x0f\xf5\x03\x09\x00\x04" // int, varchar(9), json
	f.Add(byte(replication.WRITE_ROWS_EVENTv1), []byte("\x01\x00\x00\x00\x00\x00\x00\x00\x03\x07\x04\x01\x00\x00\x00\x01a"), []byte(layout))
	f.Add(byte(replication.GTID_TAGGED_LOG_EVENT), []byte{2}, []byte{})
	f.Fuzz(func(t *testing.T, kind byte, body, layout []byte) {
		event := Event{Type: replication.EventType(kind), Body: body}
		_, _ = event.Query()
		_, _ = event.Begin()
		_, _ = event.Earlier()
		_, _ = event.TableMap()
		fields, badLayout := TableMap{Layout: layout}.Fields()
		rows, badRows := event.Rows()
		if badLayout != nil || badRows != nil || rows.Op == 0 {
			return
		}
		after := make([]Cell, len(fields))
		_ = rows.Each(fields, make([]Cell, len(fields)), after, func() error {
			for i, cell := range after {
				if cell.State == Whole && fields[i].prefix == 0 && len(cell.Data) != fields[i].size {
					t.Errorf("a field of %d bytes has a cell of %d", fields[i].size, len(cell.Data))
				}
			}
			return nil
		})
	})
}
