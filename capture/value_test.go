package capture_test

import (
	"testing"

	"github.com/cellarledger/cellarledger/capture"
)

func TestEqualNumbersAreEqualValues(t *testing.T) {
	for decimal, want := range map[string]string{
		"5000": "5000", "5000.000": "5000", "4990.50": "4990.5", "0.001": "0.001", "-12.10": "-12.1",
		"0": "0", "0.000": "0", "-0": "0", "-0.00": "0", "NaN": "NaN", "-Infinity": "-Infinity",
	} {
		if got := capture.NumberValue(decimal); got != (capture.Value{Type: capture.Number, Text: want}) {
			t.Errorf("NumberValue(%q) = %+v, want the number %s", decimal, got, want)
		}
	}
}

func TestTypesKeepTheirStoredNumbers(t *testing.T) {
	for want, typ := range []capture.Type{
		capture.Missing, capture.Null, capture.Text, capture.Number, capture.Bool, capture.Clock, capture.Instant,
	} {
		if int(typ) != want {
			t.Errorf("the type that ledgers store as %d is now %d", want, typ)
		}
	}
}
