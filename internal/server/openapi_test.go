package server

import (
	"bytes"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/cellarledger/cellarledger/internal/server/api"
)

type object = map[string]any

// contract is the OpenAPI document, made strict: it allows no field that it does not name.
type contract struct {
	mu       sync.Mutex
	root     object
	compiler *jsonschema.Compiler
	// routes finds a request's operation.
	routes *http.ServeMux
}

var document = sync.OnceValues(func() (*contract, error) {
	text, err := api.Document()
	if err != nil {
		return nil, err
	}
	root, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	forbidOthers(root)
	c := &contract{root: root.(object), compiler: jsonschema.NewCompiler(), routes: http.NewServeMux()}
	for pattern := range c.operations() {
		c.routes.Handle(pattern, http.NotFoundHandler())
	}
	c.compiler.AssertFormat()
	return c, c.compiler.AddResource("mem:openapi", root)
})

func forbidOthers(node any) {
	if o, ok := node.(object); ok {
		for _, child := range o {
			forbidOthers(child)
		}
		if o["properties"] != nil {
			o["additionalProperties"] = false
		}
	}
}

func (c *contract) operations() map[string]object {
	all := map[string]object{}
	for path, methods := range c.root["paths"].(object) {
		for method, operation := range methods.(object) {
			all[strings.ToUpper(method)+" "+path] = operation.(object)
		}
	}
	return all
}

// at goes down some keys and through references, and returns what is there with its pointer.
func (c *contract) at(keys ...string) (node object, pointer string) {
	node, pointer = c.root, "#"
	for _, key := range keys {
		node, _ = node[key].(object)
		pointer += "/" + strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace(key)
		if ref, ok := node["$ref"].(string); ok {
			node, pointer = c.at(strings.Split(ref, "/")[1:]...)
		}
	}
	return node, pointer
}

func holdAgainstDocument(r response) {
	r.t.Helper()
	c, err := document()
	must(r.t, err)
	c.mu.Lock()
	defer c.mu.Unlock()
	_, pattern := c.routes.Handler(r.Request)
	method, path, documented := strings.Cut(pattern, " ")
	if !documented {
		return
	}
	keys := []string{"paths", path, strings.ToLower(method), "responses", strconv.Itoa(r.StatusCode)}
	if found, _ := c.at(keys...); found == nil && r.StatusCode >= 400 {
		keys[4] = "default"
	}
	media, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	found, pointer := c.at(append(keys, "content", media, "schema")...)
	if found == nil {
		r.t.Fatalf("%s gives %d as %s, which the document lacks", r.what, r.StatusCode, media)
	} else if media != "application/json" {
		return
	}
	schema, err := c.compiler.Compile("mem:openapi" + pointer)
	must(r.t, err)
	answer, err := jsonschema.UnmarshalJSON(strings.NewReader(r.text))
	must(r.t, err)
	if err := schema.Validate(answer); err != nil {
		r.t.Errorf("%s is not as the document says: %v\n%.2000s", r.what, err, r.text)
	}
}

// The answers are held against the document by every request of the other tests.
func TestDocumentHasEachRouteWithItsRoleAndFields(t *testing.T) {
	type shape struct {
		Role        any
		Query, Body []string
	}
	served := map[string]shape{"GET /healthz": {}, "GET /readyz": {}}
	for _, r := range routesOfAPI() {
		served[r.Method+" "+r.Path] = shape{string(r.Least), slices.Sorted(slices.Values(r.Query)), slices.Sorted(slices.Values(r.Body))}
	}
	c, err := document()
	must(t, err)
	told := map[string]shape{}
	for pattern, operation := range c.operations() {
		var query []string
		parameters, _ := operation["parameters"].([]any)
		for _, p := range parameters {
			parameter := p.(object)
			if ref, ok := parameter["$ref"].(string); ok {
				parameter, _ = c.at(strings.Split(ref, "/")[1:]...)
			}
			if parameter["in"] == "query" {
				query = append(query, parameter["name"].(string))
			}
		}
		method, path, _ := strings.Cut(pattern, " ")
		body, _ := c.at("paths", path, strings.ToLower(method), "requestBody", "content", "application/json", "schema", "properties")
		told[pattern] = shape{operation["x-role"], slices.Sorted(slices.Values(query)), slices.Sorted(maps.Keys(body))}
	}
	if diff := cmp.Diff(told, served); diff != "" {
		t.Errorf("openapi.yaml (-) and the server (+) differ:\n%s", diff)
	}
}

// A client that was made from the document must take a later release's fields.
func TestDocumentAllowsFurtherFields(t *testing.T) {
	text, err := api.Document()
	must(t, err)
	if bytes.Contains(text, []byte(`"additionalProperties":false`)) {
		t.Error("a schema forbids fields that it does not name")
	}
}

func TestDocumentListsTheFieldsOfADisplayUnit(t *testing.T) {
	c, err := document()
	must(t, err)
	for field, want := range map[string]string{"gallons_20c": "number", "hectolitres_20c": "number", "to_gallons_20c_by_account": "object"} {
		if schema, _ := c.at("components", "schemas", "Trace", "properties", field); schema["type"] != want {
			t.Errorf("a trace's %s is %v, want %s", field, schema, want)
		}
	}
}
