package rules

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/cellarledger/cellarledger/ledger"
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

// Foreign reports a record that no writer of the ledger made.
func Foreign(log string, offset int64, why error) error {
	return fmt.Errorf("the record at offset %d of %s is %w: %w; find what else writes there, and stop it", offset, log, ledger.ErrNotEvent, why)
}
