package debezium

import (
	"encoding/json"

	"github.com/twmb/avro"
)

// schema is a type of Kafka Connect's, as its JSON converter writes it. An Avro
// schema is read into the same shape. The methods accept nil, for JSON without schemas.
type schema struct {
	Type string `json:"type"`
	// Name is the logical type, such as io.debezium.time.MicroTimestamp.
	Name       string            `json:"name"`
	Parameters map[string]string `json:"parameters"`
	Optional   bool              `json:"optional"`
	Default    json.RawMessage   `json:"default"`
	// Field is the name that this has as one of a struct's Fields.
	Field  string    `json:"field"`
	Fields []*schema `json:"fields"`

	avro *avro.Schema // of a whole record in Avro
}

func (s *schema) field(name string) *schema {
	if s != nil {
		for _, f := range s.Fields {
			if f != nil && f.Field == name {
				return f
			}
		}
	}
	return nil
}

// declared is the column's type in the database, if the connector passes that on.
func (s *schema) declared() string {
	if s == nil {
		return ""
	}
	return s.Parameters["__debezium.source.column.type"]
}

// hidesNull reports whether a converter may write the column's default in place of NULL.
func (s *schema) hidesNull() bool {
	return s != nil && s.Optional && len(s.Default) > 0 && string(s.Default) != "null"
}

// object is a struct's values: nil, bool, string, json.Number, []byte, []any or
// map[string]any. Its methods give the zero value for whatever is not there.
type object map[string]any

func (o object) object(name string) object {
	inner, _ := o[name].(map[string]any)
	return inner
}

// text returns a string, or a number as it is written.
func (o object) text(name string) string {
	if number, ok := o[name].(json.Number); ok {
		return string(number)
	}
	text, _ := o[name].(string)
	return text
}

func (o object) integer(name string) int64 {
	n, _ := json.Number(o.text(name)).Int64()
	return n
}
