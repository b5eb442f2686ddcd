package debezium

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"sync"
)

// mostSchemas bounds the cache. A table has a new schema only when it is altered.
const mostSchemas = 1024

// schemaCache holds the schemas that JSON records have brought, by their text.
type schemaCache struct {
	sync.Mutex
	byText map[string]*schema
}

// decode reads a key or a value in any of the formats. The schema is nil for JSON without one.
func (l link) decode(ctx context.Context, data []byte) (object, *schema, error) {
	if len(data) > 5 && data[0] == 0 {
		s, err := persist(ctx, l, func() (*schema, error) { return l.registry.schema(ctx, binary.BigEndian.Uint32(data[1:])) })
		if err != nil {
			return nil, nil, err
		}
		value, err := decodeAvro(s.avro, data[5:])
		return value, s, err
	}
	value, s, err := l.schemas.decodeJSON(data)
	if err != nil {
		return nil, nil, badRecordf("it is neither a JSON object nor Avro in Confluent's framing: " +
			"use the JsonConverter, or an Avro converter (Apicurio's with as-confluent=true), for both key.converter and value.converter")
	}
	return value, s, nil
}

func (c *schemaCache) decodeJSON(data []byte) (object, *schema, error) {
	// The schema is most of a record, and seldom new.
	if rest, ok := bytes.CutPrefix(data, []byte(`{"schema":`)); ok && bytes.HasSuffix(rest, []byte("}")) {
		if text, payload, ok := bytes.Cut(rest[:len(rest)-1], []byte(`,"payload":`)); ok {
			if s, err := c.parse(text); err == nil {
				if value, err := decodeObject(payload); err == nil {
					return value, s, nil
				}
			}
		}
	}
	value, err := decodeObject(data)
	if _, wrapped := value["schema"]; !wrapped || len(value) != 2 || value.object("payload") == nil {
		return value, nil, err
	}
	var wrapper struct{ Schema json.RawMessage }
	if err := json.Unmarshal(data, &wrapper); err != nil {
		return nil, nil, err
	}
	s, err := c.parse(wrapper.Schema)
	return value.object("payload"), s, err
}

func (c *schemaCache) parse(text []byte) (*schema, error) {
	c.Lock()
	defer c.Unlock()
	s, known := c.byText[string(text)]
	if known {
		return s, nil
	}
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, err
	}
	if c.byText == nil || len(c.byText) >= mostSchemas {
		c.byText = map[string]*schema{}
	}
	c.byText[string(text)] = s
	return s, nil
}

func decodeObject(data []byte) (value object, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); value == nil || !errors.Is(err, io.EOF) {
		return nil, errors.New("it is not one object")
	}
	return value, nil
}
