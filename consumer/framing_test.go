package consumer

import (
	"bytes"
	"errors"
	"testing"

	"github.com/segmentio/kafka-go/protocol"

	"github.com/cellarledger/cellarledger/ledger"
)

func FuzzSingleObject(f *testing.F) {
	for _, digits := range []string{"dcac81c5c25acc17", "dcac81c5c25acc", "dcac81c5c25acc17z", ""} {
		for _, value := range []string{"\x00\x00\x00\x00\x07body", "\x00\x00\x00\x00", "\x01\x00\x00\x00\x07body", "\xc3\x01", ""} {
			f.Add([]byte(value), []byte(digits))
		}
	}
	f.Fuzz(func(t *testing.T, value, digits []byte) {
		data, err := singleObject(record{value: value, headers: []protocol.Header{{Key: fingerprintHeader, Value: digits}}})
		switch {
		case err != nil:
			if !errors.Is(err, ledger.ErrNotEvent) {
				t.Errorf("got %v, want ErrNotEvent", err)
			}
		case value[0] != 0:
			if !bytes.Equal(data, value) || value[0] != 0xc3 {
				t.Errorf("%x became %x", value, data)
			}
		case len(digits) != 16 || !bytes.Equal(data[10:], value[5:]):
			t.Errorf("%x with the header %q became %x", value, digits, data)
		}
	})
}
