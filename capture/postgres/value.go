package postgres

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cellarledger/cellarledger/capture"
)

// A spelling turns the server's text for a type into that of a [capture.Value].
// Snapshot and stream both read text, under the same sessionSettings.
type spelling struct {
	typ     capture.Type
	respell func(string) string
}

func (s spelling) value(text string) capture.Value {
	return capture.Value{Type: s.typ, Text: s.respell(text)}
}

const moneyOID = 790

// builtins are the types that are more than text. The log names the base type
// of a domain, where everything else gives its OID.
var builtins = []struct {
	oid  uint32
	name string
	spelling
}{
	{pgtype.Int2OID, "int2", spelling{capture.Number, verbatim}},
	{pgtype.Int4OID, "int4", spelling{capture.Number, verbatim}},
	{pgtype.Int8OID, "int8", spelling{capture.Number, verbatim}},
	{pgtype.OIDOID, "oid", spelling{capture.Number, verbatim}},
	{pgtype.NumericOID, "numeric", spelling{capture.Number, decimal}},
	{pgtype.Float4OID, "float4", spelling{capture.Number, float(32)}},
	{pgtype.Float8OID, "float8", spelling{capture.Number, float(64)}},
	{moneyOID, "money", spelling{capture.Number, money}},
	{pgtype.BoolOID, "bool", spelling{capture.Bool, boolean}},
	{pgtype.DateOID, "date", spelling{capture.Clock, verbatim}},
	{pgtype.TimestampOID, "timestamp", spelling{capture.Clock, verbatim}},
	{pgtype.TimestamptzOID, "timestamptz", spelling{capture.Instant, instant}},
	{pgtype.ByteaOID, "bytea", spelling{capture.Text, hexBytes}},
	{pgtype.BPCharOID, "bpchar", spelling{capture.Text, unpadded}},
}

var asText = spelling{capture.Text, validText}

func spellingOf(oid uint32) spelling {
	for _, b := range builtins {
		if b.oid == oid {
			return b.spelling
		}
	}
	return asText
}

func spellingNamed(name string) spelling {
	for _, b := range builtins {
		if b.name == name {
			return b.spelling
		}
	}
	return asText
}

func verbatim(text string) string { return text }
func decimal(text string) string  { return capture.NumberValue(text).Text }
func boolean(text string) string  { return strconv.FormatBool(text == "t") }
func hexBytes(text string) string { return strings.TrimPrefix(text, `\x`) }
func unpadded(text string) string { return validText(strings.TrimRight(text, " ")) }

var currencyMarks = strings.NewReplacer("$", "", ",", "")

func money(text string) string { return decimal(currencyMarks.Replace(text)) }

// float gives the shortest decimal that reads back as the same float.
func float(bits int) func(string) string {
	return func(text string) string {
		f, err := strconv.ParseFloat(text, bits)
		if err != nil || math.IsInf(f, 0) || math.IsNaN(f) {
			return text
		}
		return decimal(strconv.FormatFloat(f, 'f', -1, bits))
	}
}

func instant(text string) string {
	utc, possible := strings.CutSuffix(text, "+00")
	date, clock, _ := strings.Cut(utc, " ")
	if !possible || len(date) != len("2006-01-02") {
		return text
	}
	return date + "T" + clock + "Z"
}

// validText reads what is not UTF-8 as Latin-1, which loses no byte. Only a
// database with the encoding SQL_ASCII holds such text.
func validText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	runes := make([]rune, len(text))
	for i := range len(text) {
		runes[i] = rune(text[i])
	}
	return string(runes)
}
