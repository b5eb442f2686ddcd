package ledger

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/linkedin/goavro/v2"

	"github.com/cellarledger/cellarledger/schemas"
)

func seal(t testing.TB, events []Event) [][]byte {
	t.Helper()
	var head Head
	var stored [][]byte
	for i := range events {
		r, err := head.Append(&events[i], noon, past(events[:i]))
		if err != nil {
			t.Fatal(err)
		}
		stored = append(stored, r.Data())
	}
	return stored
}

// The fixture holds version 1 as it was released. It must never be rewritten.
func TestVersion1StaysAsStored(t *testing.T) {
	fixture, err := os.ReadFile("testdata/events.v1.hex")
	if err != nil {
		t.Fatal(err)
	}
	want := everyField()
	written := seal(t, want)
	lines := strings.Fields(string(fixture))
	if len(lines) != len(want) {
		t.Fatalf("the fixture has %d events, want %d", len(lines), len(want))
	}
	var head Head
	for i, line := range lines {
		data, _ := hex.DecodeString(line)
		got, err := head.Follow(data)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want[i], got); diff != "" {
			t.Errorf("event %d (-want +got):\n%s", i+1, diff)
		}
		if !bytes.Equal(written[i], data) {
			t.Errorf("event %d is no longer encoded as it was", i+1)
		}
	}
}

func TestFingerprintIsTheSpecifications(t *testing.T) {
	const byFastavro = "c301" + "dcac81c5c25acc17"
	if got := hex.EncodeToString(seal(t, []Event{transfer()})[0][:10]); got != byFastavro {
		t.Errorf("header %s, want %s", got, byFastavro)
	}
}

func TestALaterVersionIsReadAsFarAsItIsKnown(t *testing.T) {
	end := strings.LastIndex(schemas.EventV1, "]")
	later := goavroCodec(t, schemas.EventV1[:end]+`,{"name": "colour", "type": "string", "default": ""}]}`)
	want := []Event{transfer()}
	native, _, err := goavroCodec(t, schemas.EventV1).NativeFromSingle(seal(t, want)[0])
	if err != nil {
		t.Fatal(err)
	}
	native.(map[string]any)["version"], native.(map[string]any)["colour"] = 2, "red"
	data, err := later.SingleFromNative(nil, native)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Decode(data); err != nil || !cmp.Equal(got, want[0]) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestForeignBytesAreNotAnEvent(t *testing.T) {
	good := seal(t, []Event{transfer()})[0]
	other, _ := goavro.NewCodec(`"string"`)
	foreign, _ := other.SingleFromNative(nil, "hello")
	for name, data := range map[string][]byte{
		"empty": nil, "text": []byte(`{"seq": 1}`), "another schema": foreign,
		"cut short": good[:len(good)-1], "trailing byte": append(bytes.Clone(good), 0),
	} {
		if _, err := Decode(data); !errors.Is(err, ErrNotEvent) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, data := range seal(f, everyField()) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Decode(data); err != nil && !errors.Is(err, ErrNotEvent) {
			t.Errorf("an error that is not ErrNotEvent: %v", err)
		}
	})
}

func TestJSONRoundTrip(t *testing.T) {
	events := everyField()
	seal(t, events)
	for _, want := range events {
		text, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		var got Event
		if err := json.Unmarshal(text, &got); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s came back as %+v, %v", text, got, err)
		}
	}
}

func TestLongTextIsCutAndKeepsItsHash(t *testing.T) {
	e := transfer()
	e.Reason = strings.Repeat("é", 5000)
	got, err := Decode(seal(t, []Event{e})[0])
	if err != nil {
		t.Fatal(err)
	}
	if len(got.Reason) > MaxTextBytes || !utf8.ValidString(got.Reason) || !strings.Contains(got.Reason, "cut from 10000 bytes, sha256 ") {
		t.Errorf("got %d bytes ending in %q", len(got.Reason), got.Reason[len(got.Reason)-120:])
	}
	if Cut(got.Reason) != got.Reason || Cut(e.Reason+"!") == Cut(e.Reason+"?") {
		t.Error("cutting must be idempotent, and tell different texts apart")
	}
}

func TestVolumesAsText(t *testing.T) {
	for text, volume := range map[string]Volume{"0.000": 0, "-0.001": -1, "4920.500": 4_920_500, "-60.000": -60_000} {
		if got, err := ParseLitres(text); got != volume || err != nil || volume.String() != text {
			t.Errorf("%s: parsed %d, %v; printed %s", text, got, err, volume)
		}
	}
	for _, text := range []string{"", "-", "1.0001", "4,920", "1e3", "1.-5", "99999999999999999"} {
		if got, err := ParseLitres(text); err == nil {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}

// goavroCodec is a second opinion. Its canonical form leaves {"type":"long"} where it strips
// a logical type, so it is made from the specification's, and sees times as plain longs.
func goavroCodec(t *testing.T, schema string) *goavro.Codec {
	c, err := goavro.NewCodec(schema)
	if err == nil {
		c, err = goavro.NewCodec(strings.ReplaceAll(c.CanonicalSchema(), `{"type":"long"}`, `"long"`))
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestImportingTheLedgerLeavesGoavrosLimitsAlone(t *testing.T) {
	if goavro.MaxBlockCount != math.MaxInt32 {
		t.Errorf("goavro.MaxBlockCount is %d", goavro.MaxBlockCount)
	}
}

func TestAnArrayThatClaimsMoreThanItHasIsRefused(t *testing.T) {
	e := transfer()
	data := encode(&e)
	count := bytes.Index(data, []byte("\x0cvessel")) - 1
	damaged := slices.Concat(data[:count], binary.AppendVarint(nil, 1<<40), data[count+1:])
	if _, err := Decode(damaged); !errors.Is(err, ErrNotEvent) {
		t.Errorf("got %v", err)
	}
}
