package ledger

import (
	"strings"

	"github.com/linkedin/goavro/v2"

	"github.com/cellarledger/cellarledger/schemas"
)

// version is the schema version that this release writes.
const version = 1

// record is goavro's form of an Avro record.
type record = map[string]any

var codec = newCodec(schemas.EventV1)

// newCodec returns a codec whose fingerprint is the one that the Avro
// specification gives. goavro's canonical form leaves {"type":"long"} where it
// strips a logical type, and other Avro libraries would not know the result. So
// the codec is made from the true canonical form, and sees times as plain longs.
func newCodec(schema string) *goavro.Codec {
	// goavro allocates for as many items as an array claims to have, so by
	// default one damaged record could ask for 32 GiB.
	goavro.MaxBlockCount = min(goavro.MaxBlockCount, 1<<22)

	c, err := goavro.NewCodec(schema)
	if err == nil {
		c, err = goavro.NewCodec(strings.ReplaceAll(c.CanonicalSchema(), `{"type":"long"}`, `"long"`))
	}
	if err != nil {
		panic(err) // The schema is embedded, so any test finds this.
	}
	return c
}
