package debezium

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/cellarledger/cellarledger/capture"
)

const (
	connectTypes    = "org.apache.kafka.connect.data."
	connectDecimal  = connectTypes + "Decimal"
	variableDecimal = "io.debezium.data.VariableScaleDecimal"

	// mostDigits bounds a number on each side of its point, above any that a double has.
	mostDigits = 1000

	withSchemas = "set value.converter.schemas.enable=true"
)

// unavailable stands for a large value that the log left out since it did not change.
const unavailable = "__debezium_unavailable_value"

var (
	unavailableBytes = base64.StdEncoding.EncodeToString([]byte(unavailable))
	plainDecimal     = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?$`)
	notFinite        = map[string]string{
		"NaN": "NaN", "Infinity": "Infinity", "-Infinity": "-Infinity",
		"NAN": "NaN", "POSITIVE_INFINITY": "Infinity", "NEGATIVE_INFINITY": "-Infinity",
	}
	errUnfit = errors.New("its value does not fit its schema")
)

// typeOf returns the type of a column's values.
func typeOf(s *schema) capture.Type {
	if t, isTime := timeTypes[s.Name]; isTime {
		return t.as
	}
	switch s.Type {
	case "int8", "int16", "int32", "int64", "int", "long", "float", "double":
		return capture.Number
	case "boolean":
		return capture.Bool
	}
	switch strings.ToUpper(s.declared()) {
	case "NUMERIC", "DECIMAL", "DECIMAL UNSIGNED", "NUMBER", "MONEY", "SMALLMONEY":
		return capture.Number
	}
	if s.Name == connectDecimal || s.Name == variableDecimal {
		return capture.Number
	}
	return capture.Text
}

// convert spells a value as every source does. The caller reads it as expect, if that is known.
func convert(v any, s *schema, expect capture.Type) (capture.Value, error) {
	switch written, _ := v.(string); {
	case v == nil:
		return capture.Value{Type: capture.Null}, nil
	case isUnavailable(v):
		return capture.Value{Type: capture.Missing}, nil
	// With decimal.handling.mode=string a decimal looks like any text, and a sum of two would join them.
	// Base64 that is all digits would be a negative number, among many others that are refused.
	case expect == capture.Number && (s == nil || s.Type == "string") && (plainDecimal.MatchString(written) || notFinite[written] != ""):
		return convertNumber(v, &schema{})
	case s == nil:
		return convertUntyped(v, expect)
	}
	if t, isTime := timeTypes[s.Name]; isTime {
		return t.convert(v)
	}
	switch typeOf(s) {
	case capture.Number:
		return convertNumber(v, s)
	case capture.Bool:
		if truth, ok := v.(bool); ok {
			return capture.Value{Type: capture.Bool, Text: strconv.FormatBool(truth)}, nil
		}
		return capture.Value{}, errUnfit
	}
	if s.Type == "bytes" || s.Type == "fixed" {
		data, err := asBytes(v)
		return text(hex.EncodeToString(data)), err
	}
	value := asText(v)
	switch strings.ToUpper(s.declared()) {
	case "BPCHAR", "CHAR", "NCHAR":
		value.Text = strings.TrimRight(value.Text, " ")
	}
	return value, nil
}

// convertUntyped takes JSON for what it is, unless that would be a guess.
func convertUntyped(v any, expect capture.Type) (capture.Value, error) {
	switch v := v.(type) {
	case bool:
		return capture.Value{Type: capture.Bool, Text: strconv.FormatBool(v)}, nil
	case json.Number:
		if expect == capture.Clock {
			return capture.Value{}, errors.New("it is read as a time, and without a schema nothing says whether its number counts days, " +
				"milliseconds or microseconds, or in which zone: " + withSchemas)
		}
		return number(string(v))
	case string:
		if expect == capture.Number && v != "" {
			if _, err := base64.StdEncoding.DecodeString(v); err == nil {
				return capture.Value{}, errors.New("it is read as a number, and holds a decimal in base64, whose scale only a schema has: " +
					withSchemas + ", or decimal.handling.mode=string")
			}
		}
	case map[string]any:
		if len(v) == 2 && v["scale"] != nil && v["value"] != nil {
			return scaled(v["value"], object(v).text("scale"))
		}
	}
	return asText(v), nil
}

func convertNumber(v any, s *schema) (capture.Value, error) {
	if n, ok := v.(json.Number); ok { // Also a decimal, with the converter's decimal.format=NUMERIC.
		return number(string(n))
	}
	if s.Name == connectDecimal {
		return scaled(v, s.Parameters["scale"])
	}
	switch v := v.(type) {
	case map[string]any:
		return scaled(v["value"], object(v).text("scale"))
	case string:
		if word := notFinite[v]; word != "" {
			return capture.Value{Type: capture.Number, Text: word}, nil
		}
		return number(v)
	}
	return capture.Value{}, errUnfit
}

func number(written string) (capture.Value, error) {
	if plainDecimal.MatchString(written) {
		return capture.NumberValue(written), nil
	}
	if len(written) <= mostDigits {
		if d, err := decimal.NewFromString(written); err == nil && d.Exponent() >= -mostDigits && d.Exponent() <= mostDigits {
			return capture.NumberValue(d.String()), nil
		}
	}
	return capture.Value{}, errUnfit
}

// scaled reads a decimal from its digits, an integer in two's complement.
func scaled(digits any, scale string) (capture.Value, error) {
	data, err := asBytes(digits)
	places, scaleErr := strconv.Atoi(scale)
	if err != nil || scaleErr != nil || len(data) == 0 || len(data) > mostDigits || places < -mostDigits || places > mostDigits {
		return capture.Value{}, errUnfit
	}
	n := new(big.Int).SetBytes(data)
	if data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return capture.NumberValue(decimal.NewFromBigInt(n, int32(-places)).String()), nil
}

func asBytes(v any) ([]byte, error) {
	switch v := v.(type) {
	case []byte:
		return v, nil
	case string:
		if data, err := base64.StdEncoding.DecodeString(v); err == nil {
			return data, nil
		}
	}
	return nil, errUnfit
}

// asText gives an array or a struct as JSON.
func asText(v any) capture.Value {
	if s, ok := v.(string); ok {
		return text(s)
	}
	encoded, _ := json.Marshal(v) // It was decoded from JSON, or from Avro into the same types.
	return text(string(encoded))
}

func text(s string) capture.Value {
	return capture.Value{Type: capture.Text, Text: strings.ToValidUTF8(s, "\uFFFD")}
}

// isUnavailable knows the placeholder in each form that a column's type gives it.
func isUnavailable(v any) bool {
	switch v := v.(type) {
	case string:
		return v == unavailable || v == unavailableBytes
	case []byte:
		return string(v) == unavailable
	case map[string]any:
		return len(v) == 1 && v[unavailable] != nil
	case []any:
		if len(v) != len(unavailable) {
			return len(v) == 1 && isUnavailable(v[0])
		}
		for i, item := range v {
			if code, _ := item.(json.Number); string(code) != strconv.Itoa(int(unavailable[i])) {
				return false
			}
		}
		return true
	}
	return false
}
