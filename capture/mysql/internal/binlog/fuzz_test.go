package binlog

import (
	"testing"

	"github.com/go-mysql-org/go-mysql/replication"
	"github.com/klauspost/compress/zstd"
)

func FuzzCompressedTransactions(f *testing.F) {
	const event = "\x00\x00\x00\x00\x10\x01\x00\x00\x00\x15\x00\x00\x00\x00\x00\x00\x00\x00\x00ab"
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(encoder.EncodeAll([]byte(event+event), []byte("\x02\x01\x00\x00")))
	f.Add([]byte("\x00" + event))
	f.Fuzz(func(t *testing.T, body []byte) {
		var p payload
		for err := p.open(body); err == nil; {
			var raw []byte
			raw, err = p.next()
			if raw == nil {
				return
			}
			if header := (replication.EventHeader{}); header.Decode(raw) != nil || int(header.EventSize) != len(raw) {
				t.Fatalf("an event of %d bytes has the header %+v", len(raw), header)
			}
		}
	})
}
