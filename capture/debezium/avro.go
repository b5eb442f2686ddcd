package debezium

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"strconv"
)

// avroReader decodes Avro into the values that JSON gives, so that one reading of
// the envelope serves both. A library would turn logical types into its own, and
// allocate whatever a damaged record claims.
type avroReader struct {
	data []byte
	// budget is how many more values may come. Some take no byte.
	budget int
	bad    bool
}

func decodeAvro(t *avroType, data []byte) (object, error) {
	r := &avroReader{data: data, budget: 1024 + 4*len(data)}
	value, ok := r.value(t).(map[string]any)
	if !ok || r.bad || len(r.data) > 0 {
		return nil, flawf("it does not fit its Avro schema: check that source.schema_registry is the registry that the connector uses")
	}
	return value, nil
}

func (r *avroReader) value(t *avroType) any {
	r.budget--
	if r.budget < 0 || r.bad {
		r.bad = true
		return nil
	}
	switch t.kind {
	case "boolean":
		return r.fixed(1)[0] != 0
	case "int", "long":
		return json.Number(strconv.FormatInt(r.long(), 10))
	case "float":
		return float(float64(math.Float32frombits(binary.LittleEndian.Uint32(r.fixed(4)))), 32)
	case "double":
		return float(math.Float64frombits(binary.LittleEndian.Uint64(r.fixed(8))), 64)
	case "bytes":
		return r.take(r.long())
	case "string":
		return string(r.take(r.long()))
	case "fixed":
		return r.take(int64(t.size))
	case "enum":
		return pick(r, t.names)
	case "union":
		if branch := pick(r, t.inner); branch != nil {
			return r.value(branch)
		}
	case "record":
		fields := make(map[string]any, len(t.inner))
		for i, field := range t.inner {
			fields[t.names[i]] = r.value(field)
		}
		return fields
	case "array":
		items := []any{}
		r.blocks(func() { items = append(items, r.value(t.inner[0])) })
		return items
	case "map":
		entries := map[string]any{}
		r.blocks(func() {
			key := string(r.take(r.long()))
			entries[key] = r.value(t.inner[0])
		})
		return entries
	}
	return nil
}

func (r *avroReader) blocks(item func()) {
	for count := r.long(); count != 0 && !r.bad; count = r.long() {
		if count < 0 {
			count, _ = -count, r.long() // The block's size follows.
		}
		for ; count > 0 && !r.bad; count-- {
			item()
		}
	}
}

func pick[T any](r *avroReader, choices []T) (choice T) {
	if i := r.long(); i >= 0 && i < int64(len(choices)) {
		return choices[i]
	}
	r.bad = true
	return choice
}

func (r *avroReader) long() int64 {
	n, size := binary.Varint(r.data)
	if size <= 0 {
		r.bad = true
		return 0
	}
	r.data = r.data[size:]
	return n
}

func (r *avroReader) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(r.data)) {
		r.bad = true
		return nil
	}
	taken, r.data = r.data[:n:n], r.data[n:]
	return taken
}

// fixed is take for a few bytes, which are zero if they are not there.
func (r *avroReader) fixed(n int64) []byte {
	if taken := r.take(n); taken != nil {
		return taken
	}
	return make([]byte, n)
}

// float spells a number as the JSON converter does, which quotes those that JSON lacks.
func float(f float64, bits int) any {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	return json.Number(strconv.FormatFloat(f, 'f', -1, bits))
}
