package api

import (
	"cmp"
	"encoding/json"
	"strings"
	"sync"

	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/server/auth"

	_ "embed"

	"github.com/goccy/go-yaml"
)

// for the OpenAPI document

//go:embed openapi.yaml
var document []byte

type object = map[string]any

// Document returns the OpenAPI document as JSON: openapi.yaml, with a route for each declared question.
var Document = sync.OnceValues(func() (json.RawMessage, error) {
	var root object
	if err := yaml.Unmarshal(document, &root); err != nil {
		return nil, err
	}
	paths := root["paths"].(object)
	for _, q := range query.All {
		if q.Route == "" {
			continue
		}
		if paths[Prefix+q.Route] == nil {
			paths[Prefix+q.Route] = object{}
		}
		paths[Prefix+q.Route].(object)["get"] = operation(q)
	}
	return json.Marshal(root)
})

func operation(q *query.Question) object {
	parameters := []object{}
	for _, p := range q.Served() {
		in := "query"
		if inPath(q.Route, p.Name) {
			in = "path"
		}
		parameters = append(parameters, object{"name": p.Name, "in": in, "required": p.Required, "description": p.Help, "schema": p.Schema()})
	}
	schema := object{"$ref": "#/components/schemas/" + cmp.Or(q.Schema, "Rows")}
	return object{
		"operationId": cmp.Or(strings.ToLower(q.Schema), q.Tool), "summary": q.Summary, "description": q.Use, "x-role": auth.Viewer, "parameters": parameters,
		"responses": object{
			"200":     object{"description": "The answer.", "content": object{"application/json": object{"schema": schema}}},
			"default": object{"$ref": "#/components/responses/Error"},
		},
	}
}
