package rules

import (
	"bytes"
	"errors"
)

// An Avro single object is the marker, the schema's fingerprint, and the body.
const (
	Marker      = "\xc3\x01"
	HeaderBytes = len(Marker) + 8
)

// Framed checks that data begins as an Avro single object does.
func Framed(data []byte) error {
	if len(data) < HeaderBytes || !bytes.HasPrefix(data, []byte(Marker)) {
		return errors.New("it is not framed as Avro")
	}
	return nil
}
