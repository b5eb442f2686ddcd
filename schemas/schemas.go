// Package schemas embeds the published schemas. A published Avro schema never
// changes: a later version is a new file that only adds fields, with defaults,
// to the end of the event.
package schemas

import _ "embed"

// EventV1 is the Avro schema of a ledger event, version 1.
//
//go:embed event.v1.avsc
var EventV1 string
