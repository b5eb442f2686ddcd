package ledger

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/schemas"
)

// scramble sets every field under v at random, so that a field which the encoder
// forgets or swaps with its neighbour shows.
func scramble(v reflect.Value, random *rand.Rand) {
	long := int64(random.Uint64()) >> random.IntN(64)
	switch v.Kind() {
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.UnixMicro(long >> 8).UTC()))
			return
		}
		for _, field := range v.Fields() {
			scramble(field, random)
		}
	case reflect.Slice, reflect.Array:
		if n := random.IntN(4); v.Kind() == reflect.Slice && n > 0 {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range v.Len() {
			scramble(v.Index(i), random)
		}
	case reflect.Pointer:
		if random.IntN(2) == 0 {
			v.Set(reflect.New(v.Type().Elem()))
			scramble(v.Elem(), random)
		}
	case reflect.String:
		v.SetString(strings.Repeat(string(rune('a'+random.IntN(500))), random.IntN(100)))
	case reflect.Bool:
		v.SetBool(long%2 == 0)
	case reflect.Float64:
		v.SetFloat(random.NormFloat64())
	case reflect.Uint8:
		v.SetUint(uint64(uint8(long)))
	default:
		v.SetInt(long)
	}
}

func TestEncodingIsGoavrosAndLosesNothing(t *testing.T) {
	codec := goavroCodec(t, schemas.EventV1)
	for seed := range uint64(300) {
		want := Event{Postings: []Posting{}}
		scramble(reflect.ValueOf(&want).Elem(), rand.New(rand.NewPCG(seed, 0)))
		data := encode(&want)

		native, _, err := codec.NativeFromSingle(data)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if theirs, err := codec.SingleFromNative(nil, native); err != nil || !bytes.Equal(data, theirs) {
			t.Fatalf("seed %d: we write %x, and goavro %x (%v)", seed, data, theirs, err)
		}
		got, err := Decode(data)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("seed %d: %v (-want +got):\n%s", seed, err, diff)
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	e := everyField()[0]
	for b.Loop() {
		encode(&e)
	}
}
