package debezium

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// avroType is how a value is laid out.
type avroType struct {
	kind string
	// inner are a record's fields, a union's branches, or the one type of an array's or map's items.
	inner []*avroType
	// names are those of a record's fields, or an enum's symbols.
	names []string
	size  int
}

type avroJSON struct {
	Type            json.RawMessage
	Name, Namespace string
	Fields          []struct {
		Name          string
		Type, Default json.RawMessage
	}
	Items, Values json.RawMessage
	Symbols       []string
	Size, Scale   int
	LogicalType   string
	Logical       string            `json:"connect.name"`
	Parameters    map[string]string `json:"connect.parameters"`
}

// avroLogical gives Connect's names for Avro's logical types, for converters that leave them out.
var avroLogical = map[string]string{"decimal": connectDecimal, "date": connectTypes + "Date", "timestamp-millis": connectTypes + "Timestamp"}

var avroPrimitives = []string{"null", "boolean", "int", "long", "float", "double", "bytes", "string"}

// avroNames are the types defined so far. One is entered when it is complete, so
// none can contain itself, as none of Connect's does.
type avroNames map[string]*schema

// parseAvro reads schemas, of which the last may use the others' types.
func parseAvro(texts ...string) (s *schema, err error) {
	names := avroNames{}
	for _, text := range texts {
		if s, err = names.parse([]byte(text), ""); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (n avroNames) parse(text []byte, space string) (*schema, error) {
	var (
		name     string
		branches []json.RawMessage
		full     avroJSON
	)
	switch {
	case json.Unmarshal(text, &name) == nil:
		if slices.Contains(avroPrimitives, name) {
			return &schema{Type: name, avro: &avroType{kind: name}}, nil
		}
		if known := cmp.Or(n[space+"."+name], n[name], n["."+name]); known != nil {
			return new(*known), nil
		}
		return nil, fmt.Errorf("type %.100q is not defined", name)
	case json.Unmarshal(text, &branches) == nil:
		return n.union(branches, space)
	case json.Unmarshal(text, &full) != nil:
		return nil, errors.New("it is not Avro")
	}
	if dot := strings.LastIndexByte(full.Name, '.'); dot >= 0 {
		full.Namespace, full.Name = full.Name[:dot], full.Name[dot+1:]
	}
	space = cmp.Or(full.Namespace, space)
	s, err := n.complex(full, space)
	if err != nil {
		return nil, err
	}
	s.Name, s.Parameters = cmp.Or(full.Logical, avroLogical[full.LogicalType]), full.Parameters
	if full.LogicalType == "decimal" && s.Parameters["scale"] == "" {
		s.Parameters = map[string]string{"scale": strconv.Itoa(full.Scale)}
	}
	if full.Name != "" {
		n[space+"."+full.Name] = new(*s)
	}
	return s, nil
}

// union describes what is not null in it: Connect makes one only of an optional value.
func (n avroNames) union(branches []json.RawMessage, space string) (*schema, error) {
	s, layout, optional := &schema{}, &avroType{kind: "union"}, false
	for _, text := range branches {
		branch, err := n.parse(text, space)
		if err != nil {
			return nil, err
		}
		layout.inner = append(layout.inner, branch.avro)
		if branch.Type == "null" {
			optional = true
		} else {
			s = branch
		}
	}
	s.avro, s.Optional = layout, optional
	return s, nil
}

func (n avroNames) complex(full avroJSON, space string) (*schema, error) {
	var kind string
	_ = json.Unmarshal(full.Type, &kind) // If it is no name, it is a type of its own.
	s := &schema{Type: kind, avro: &avroType{kind: kind, names: full.Symbols, size: full.Size}}
	switch kind {
	case "record":
		s.avro.names = nil
		for _, f := range full.Fields {
			field, err := n.parse(f.Type, space)
			if err != nil {
				return nil, err
			}
			field.Field, field.Default = f.Name, f.Default
			s.Fields, s.avro.names, s.avro.inner = append(s.Fields, field), append(s.avro.names, f.Name), append(s.avro.inner, field.avro)
		}
	case "array", "map":
		items, err := n.parse(append(full.Items, full.Values...), space)
		if err != nil {
			return nil, err
		}
		s.avro.inner = []*avroType{items.avro}
	case "enum", "fixed":
	default:
		return n.parse(full.Type, space)
	}
	return s, nil
}
