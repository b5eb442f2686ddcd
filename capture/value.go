package capture

import "strings"

// Type says how to read the text of a [Value]. Every source spells a value of a
// type in the same way, in a snapshot and in a stream.
type Type uint8

// The types of a value. Their numbers are stored with a ledger.
const (
	// Missing means that the log left the column out, because it did not change
	// or is no part of the key. Only the last row seen can say what it holds.
	Missing Type = iota
	// Null is SQL's NULL.
	Null
	// Text is valid UTF-8. Bytes are given as lower-case hex, an enum as its label.
	Text
	// Number is a decimal as [NumberValue] spells it, or NaN, Infinity or -Infinity.
	Number
	// Bool is "true" or "false".
	Bool
	// Clock is a date, "2006-01-02", or a time without a zone,
	// "2006-01-02 15:04:05.999999". Impossible ones are passed on as they are.
	Clock
	// Instant is a point in time in UTC, "2006-01-02T15:04:05.999999Z".
	// Impossible ones, such as infinity, are passed on as they are.
	Instant
)

// Value is one column of one row. Numbers stay text so that no digit is lost.
type Value struct {
	Type Type
	Text string
}

// NumberValue returns a decimal without an exponent as a Value, with the zeros
// that end its fraction removed, so that equal numbers are equal values.
func NumberValue(decimal string) Value {
	if strings.Contains(decimal, ".") {
		decimal = strings.TrimSuffix(strings.TrimRight(decimal, "0"), ".")
	}
	if decimal == "-0" {
		decimal = "0"
	}
	return Value{Type: Number, Text: decimal}
}

// Row holds a value for each column of a [Selection], in its order.
type Row []Value
