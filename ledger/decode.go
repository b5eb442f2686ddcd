package ledger

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/twmb/avro"

	"github.com/cellarledger/cellarledger/schemas"
)

// version is the schema version that this release writes.
const version = 1

var eventSchema = avro.MustParse(schemas.EventV1)

// header begins every event of this version: the marker of an Avro single object, and the schema's fingerprint.
const header = marker + "\xdc\xac\x81\xc5\xc2\x5a\xcc\x17"

const marker = "\xc3\x01"

// ErrNotEvent marks bytes that are not the encoding of an event.
var ErrNotEvent = errors.New("not a ledger event")

// Decode reads an event from its Avro single-object encoding, and checks nothing
// else. Of an event from a later schema version, it reads the fields that it knows.
func Decode(data []byte) (Event, error) {
	if len(data) > MaxEventBytes {
		return Event{}, fmt.Errorf("%w: it has more than %d bytes", ErrNotEvent, MaxEventBytes)
	}
	if len(data) < len(header) || !bytes.HasPrefix(data, []byte(marker)) {
		return Event{}, fmt.Errorf("%w: it is not an Avro single object", ErrNotEvent)
	}
	var stored struct {
		Version int `avro:"version"`
		Event
	}
	rest, err := eventSchema.Decode(data[len(header):], &stored)
	if err != nil {
		return Event{}, fmt.Errorf("%w: %.200s", ErrNotEvent, err.Error())
	}
	sameSchema := bytes.HasPrefix(data, []byte(header))
	ours := stored.Version == version && sameSchema && len(rest) == 0
	later := stored.Version > version && !sameSchema
	if !ours && !later {
		return Event{}, fmt.Errorf("%w: it does not fit version %d of the schema", ErrNotEvent, stored.Version)
	}
	if stored.Postings == nil {
		stored.Postings = []Posting{} // In JSON, an event that moves nothing has [] for postings, not null.
	}
	return stored.Event, nil
}
