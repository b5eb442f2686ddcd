package debezium

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/twmb/avro"
)

// avroLogical gives Connect's names for Avro's logical types, for converters that leave them out.
var avroLogical = map[string]string{"decimal": connectDecimal, "date": connectTypes + "Date", "timestamp-millis": connectTypes + "Timestamp"}

// uninterpreted finds the keys that the library must take for mere properties. A value is read by
// its Connect name, whatever its logical type, and converters write defaults that Avro does not allow.
var uninterpreted = regexp.MustCompile(`"(logicalType|precision|scale|default)"\s*:`)

// parseAvro reads schemas, of which the last may use the others' types.
func parseAvro(texts ...string) (s *schema, err error) {
	var cache avro.SchemaCache
	named := avroNames{}
	for _, text := range texts {
		parsed, err := cache.Parse(uninterpreted.ReplaceAllString(text, `"given.$1":`), avro.WithLaxNames(nil))
		if err != nil {
			return nil, err
		}
		s = named.describe(parsed.Root(), "")
		s.avro = parsed
	}
	return s, nil
}

// avroNames are the named types that have been described so far, by their full names.
type avroNames map[string]schema

// describe gives an Avro type as Connect's JSON converter would have described it.
func (n avroNames) describe(node avro.SchemaNode, space string) *schema {
	for _, name := range []string{space + "." + node.Type, node.Type, "." + node.Type} {
		if known, ok := n[name]; ok {
			return &known
		}
	}
	if len(node.Branches) > 0 {
		return n.describeUnion(node.Branches, space)
	}
	name := node.Name
	space = cmp.Or(node.Namespace, space)
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		space, name = name[:dot], name[dot+1:]
	}
	properties := object(node.Props)
	logical := properties.text("given.logicalType")
	s := &schema{Type: node.Type, Name: cmp.Or(properties.text("connect.name"), avroLogical[logical]), Parameters: map[string]string{}}
	if logical == "decimal" {
		s.Parameters["scale"] = fmt.Sprint(cmp.Or[any](properties["given.scale"], 0))
	}
	parameters := properties.object("connect.parameters")
	for key := range parameters {
		s.Parameters[strings.TrimPrefix(key, "given.")] = parameters.text(key)
	}
	for _, f := range node.Fields {
		field := n.describe(f.Type, space)
		field.Field = f.Name
		field.Default, _ = json.Marshal(f.Props["given.default"]) // It was read from JSON.
		s.Fields = append(s.Fields, field)
	}
	if items := cmp.Or(node.Items, node.Values); items != nil {
		n.describe(*items, space) // A later field may use a type that is named there.
	}
	if name != "" {
		n[space+"."+name] = *s
	}
	return s
}

// describeUnion describes what is not null in it: Connect makes one only of an optional value.
func (n avroNames) describeUnion(branches []avro.SchemaNode, space string) *schema {
	s, optional := &schema{}, false
	for _, branch := range branches {
		if branch.Type == "null" {
			optional = true
		} else {
			s = n.describe(branch, space)
		}
	}
	s.Optional = optional
	return s
}

func decodeAvro(s *avro.Schema, data []byte) (object, error) {
	var value any
	rest, err := s.Decode(data, &value)
	record, ok := asJSON(value).(map[string]any)
	if err != nil || !ok || len(rest) > 0 {
		return nil, badRecordf("it does not fit its Avro schema: check that source.schema_registry is the registry that the connector uses")
	}
	return record, nil
}

// asJSON spells numbers as the JSON converter does, so that one reading of the envelope serves both.
func asJSON(value any) any {
	switch v := value.(type) {
	case int32, int64:
		return json.Number(fmt.Sprint(v))
	case float32:
		return float(float64(v), 32)
	case float64:
		return float(v, 64)
	case []any:
		for i := range v {
			v[i] = asJSON(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = asJSON(v[key])
		}
	}
	return value
}

// float quotes the numbers that JSON lacks.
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
