package api

import (
	"cmp"
	_ "embed" // for the OpenAPI document
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/server/auth"
	"github.com/cellarledger/cellarledger/ledger"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
)

//go:embed openapi.yaml
var document []byte

type object = map[string]any

// Document returns the OpenAPI document as JSON: openapi.yaml, with the route and reply of each declared question.
var Document = sync.OnceValues(func() (json.RawMessage, error) {
	var root object
	if err := yaml.Unmarshal(document, &root); err != nil {
		return nil, err
	}
	paths, schemas := root["paths"].(object), root["components"].(object)["schemas"].(object)
	for _, q := range query.All {
		if q.Route == "" {
			continue
		}
		if paths[Prefix+q.Route] == nil {
			paths[Prefix+q.Route] = object{}
		}
		paths[Prefix+q.Route].(object)["get"] = operation(q)
		schema, err := jsonschema.ForType(q.ReplyType, &jsonschema.ForOptions{TypeSchemas: ownEncodings})
		if err != nil {
			return nil, err
		}
		schemas[schemaName(q)] = extensible(schema)
	}
	return json.Marshal(root)
})

// ownEncodings has the types whose JSON is not that of their Go kind.
var ownEncodings = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[ledger.Volume]():   {Type: "number", Description: "Litres, with three decimals."},
	reflect.TypeFor[ledger.Hash]():     {Type: "string"},
	reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
	reflect.TypeFor[json.RawMessage](): {Type: "object"},
}

func schemaName(q *query.Question) string { return cmp.Or(q.Schema, q.ReplyType.Name()) }

// extensible lets a later release add fields to the objects in a schema, and lists those that a display unit adds.
func extensible(schema *jsonschema.Schema) *jsonschema.Schema {
	if schema.Items != nil {
		extensible(schema.Items)
	}
	for _, property := range schema.Properties {
		schema.AdditionalProperties = nil
		extensible(property)
	}
	for name, litres := range maps.Clone(schema.Properties) {
		for _, unit := range []units.Display{units.Hectolitres, units.Gallons} {
			if beside := unit.Beside(name); beside != "" && schema.Properties[beside] == nil {
				description := fmt.Sprintf("%s in %s, where display_unit is %s.", name, unit.Name(), unit)
				schema.Properties[beside] = &jsonschema.Schema{Type: litres.Type, Types: litres.Types, Description: description}
			}
		}
	}
	return schema
}

func operation(q *query.Question) object {
	parameters := []object{}
	for _, p := range q.Served() {
		in := "query"
		if inPath(q.Route, p.Name) {
			in = "path"
		}
		parameters = append(parameters, object{"name": p.Name, "in": in, "required": p.Required, "description": p.Help, "schema": p.Schema()})
	}
	schema := object{"$ref": "#/components/schemas/" + schemaName(q)}
	return object{
		"operationId": cmp.Or(strings.ToLower(q.Schema), q.Tool), "summary": q.Summary, "description": q.Use, "x-role": auth.Viewer, "parameters": parameters,
		"responses": object{
			"200":     object{"description": "The answer.", "content": object{"application/json": object{"schema": schema}}},
			"default": object{"$ref": "#/components/responses/Error"},
		},
	}
}
