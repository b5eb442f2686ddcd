package translate_test

import (
	"maps"
	"regexp"
	"slices"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/cellarledger/cellarledger/translate"
)

// midway returns an app whose translator has a half-done transfer and a dip in its window.
func midway(t testing.TB) *app {
	a := newApp(t)
	a.set("lots", "1", record{"code": "GRE", "abv": "13"})
	for _, id := range []string{"1", "2", "3"} {
		a.set("tanks", id, record{"code": "T" + id, "capacity": "9000", "lot": "1", "litres": "1000", "temp": "12"})
	}
	a.snapshot(0)
	a.set("ops", "1", record{"op": "transfer", "from": "1", "to": "2", "litres": "100"})
	a.set("tanks", "1", record{"litres": "900"})
	a.commit(time.Second)
	a.set("tanks", "3", record{"litres": "700"})
	a.commit(2 * time.Second)
	a.restart()
	return a
}

var jsonKey = regexp.MustCompile(`"\w+":`)

// FuzzSavedState gives one field of one entry another value. The translator must
// refuse that, or carry on without a panic.
func FuzzSavedState(f *testing.F) {
	state := midway(f).state
	keys := slices.Sorted(maps.Keys(state))
	for n, key := range keys {
		for field := range jsonKey.FindAll(state[key], -1) {
			for _, value := range []string{`null`, `-1`, `true`, `"x"`, `[{}]`, `[null]`} {
				f.Add(uint8(n), uint8(field), value)
			}
		}
	}
	f.Fuzz(func(t *testing.T, n, field uint8, value string) {
		a, key := midway(t), keys[int(n)%len(keys)]
		fields := jsonKey.FindAllIndex(a.state[key], -1)
		at := fields[int(field)%len(fields)][1]
		a.state[key] = slices.Concat(a.state[key][:at], []byte(value+`,"was":`), a.state[key][at:])
		translator, err := translate.New(a.plan, a.book, a.state)
		if err != nil {
			return
		}
		translator.Holdings()
		if translator.Flush() == nil {
			_ = translator.Save(func(string, []byte) error { return nil })
		}
	})
}

// FuzzCells puts any text into the app's rows. Nothing there may stop the translator, or spoil its state.
func FuzzCells(f *testing.F) {
	f.Add("1100", "12.5", "100", "13", "2026-03-01 07:59:00", "racked")
	f.Add("NaN", "-300", "-Infinity", "1e400", "0000-00-00", "\x00")
	f.Add("9223372036854775807", "40", "0.0000001", "100", "1772352000000", " ")
	f.Fuzz(func(t *testing.T, litres, temp, moved, abv, at, note string) {
		if !utf8.ValidString(litres + " " + temp + " " + moved + " " + abv + " " + at + " " + note) {
			return // Capture gives only UTF-8.
		}
		a := midway(t)
		a.set("lots", "1", record{"abv": abv, "code": note})
		a.set("tanks", "2", record{"litres": litres, "temp": temp, "note": note, "by": note, "capacity": moved})
		a.set("ops", "2", record{"op": "rack", "from": "3", "to": "2", "litres": moved, "loss": temp, "at": at, "note": note})
		a.commit(3 * time.Second)
		a.restart()
		a.set("ops", "2", record{"void": at})
		a.set("tanks", "2", record{"litres": moved})
		a.commit(time.Minute)
		a.commit(time.Hour)
		a.restart()
	})
}
