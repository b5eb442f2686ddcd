package kafka

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/sink/internal/rules"
)

func FuzzUnframe(f *testing.F) {
	for _, value := range []string{"\x00\x00\x00\x00\x07body", "\xc3\x01fingerprbody", "\xc3\x01", "\x00", "hello", ""} {
		f.Add([]byte(value), []byte("dcac81c5c25acc17"))
	}
	f.Fuzz(func(t *testing.T, value, digits []byte) {
		data, err := unframe(&kgo.Record{Value: value, Headers: []kgo.RecordHeader{{Key: fingerprintHeader, Value: digits}}})
		switch {
		case err != nil:
		case rules.Framed(data) != nil:
			t.Errorf("%x became %x, which is no single object", value, data)
		case !bytes.Equal(data, value) && (value[0] != 0 || !bytes.Equal(data[rules.HeaderBytes:], value[confluentBytes:])):
			t.Errorf("%x became %x", value, data)
		}
	})
}

func FuzzStatus(f *testing.F) {
	f.Add(`{"format": 1, "head": {"seq": 9, "hash": "` + strings.Repeat("5c", 32) + `", "recorded_ts": "2026-03-04T08:12:05Z"},
		"claim": {"writer": "w", "holder": "h", "renewed_ts": "2026-03-04T08:12:06Z"}, "inbox": {"topic_id": "9f", "offset": 3}}`)
	f.Add(`{"head": [], "format": 2}`)
	f.Add(`null`)
	f.Fuzz(func(t *testing.T, value string) {
		s, err := decodeStatus(&kgo.Record{Topic: "t.state", Offset: 4711, Key: []byte(statusKey), Value: []byte(value)})
		if err != nil {
			if !strings.Contains(err.Error(), "offset 4711") {
				t.Errorf("%q does not name the offset", err)
			}
			return
		}
		// The next writer commits what it has read.
		if _, err := json.Marshal(s); err != nil || s.Format != formatVersion {
			t.Errorf("accepted %+v (%v)", s, err)
		}
	})
}
