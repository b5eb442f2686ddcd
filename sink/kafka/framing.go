package kafka

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink/internal/rules"
)

const (
	// Confluent's framing is a zero, the registry's id of the schema, and the body.
	confluentBytes = 1 + 4
	// fingerprintHeader carries what that framing drops, so that the hashed bytes
	// can be rebuilt without the registry.
	fingerprintHeader = "avro.fingerprint"
)

// framer turns events into records. The zero value leaves them single objects.
type framer struct {
	confluent bool
	schemaID  uint32
	value     []byte
}

// frame returns a record that is good until the next call.
func (f *framer) frame(event ledger.Record) record {
	r := record{key: []byte(event.ID()), value: event.Data(), time: event.Head().RecordedTime}
	if f.confluent {
		fingerprint, body := r.value[len(rules.Marker):rules.HeaderBytes], r.value[rules.HeaderBytes:]
		f.value = append(binary.BigEndian.AppendUint32(append(f.value[:0], 0), f.schemaID), body...)
		r.value, r.headers = f.value, []kmsg.Header{{Key: fingerprintHeader, Value: hex.AppendEncode(nil, fingerprint)}}
	}
	return r
}

// unframe returns a record's single-object encoding, from either framing.
func unframe(r *kgo.Record) ([]byte, error) {
	if len(r.Value) < confluentBytes || r.Value[0] != 0 {
		return r.Value, rules.Framed(r.Value)
	}
	for _, header := range r.Headers {
		if header.Key != fingerprintHeader {
			continue
		}
		if start, err := hex.AppendDecode([]byte(rules.Marker), header.Value); err == nil && len(start) == rules.HeaderBytes {
			return slices.Concat(start, r.Value[confluentBytes:]), nil
		}
	}
	return nil, errors.New("it has a schema registry's framing, but no header " + fingerprintHeader + " of 16 hex digits")
}
