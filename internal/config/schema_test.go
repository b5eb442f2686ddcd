package config_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/schemas"
)

// schema is as much of a JSON Schema as leads to keys.
type schema struct {
	Ref        string             `json:"$ref"`
	Defs       map[string]*schema `json:"$defs"`
	Properties map[string]*schema
	Items      *schema
	AnyOf      []*schema
}

// An unknown key makes the loader list those that it knows, in each object of the schema.
func TestSchemaLoaderAndManualHaveTheSameKeys(t *testing.T) {
	var root schema
	if err := json.Unmarshal([]byte(schemas.Config), &root); err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../docs/reference/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	var visit func(s *schema, around string)
	visit = func(s *schema, around string) {
		if name, ok := strings.CutPrefix(s.Ref, "#/$defs/"); ok && name != "link" { // The keys of a link are tables.
			visit(root.Defs[name], around)
		}
		for _, choice := range s.AnyOf {
			visit(choice, around)
		}
		if s.Items != nil {
			visit(s.Items, fmt.Sprintf(around, "[%s]"))
		}
		if s.Properties == nil {
			return
		}
		text, keys := fmt.Sprintf(around, "{zzzzzzzz: 1}"), slices.Sorted(maps.Keys(s.Properties))
		if _, err := config.Parse("cellar.yaml", []byte(text)); err == nil || !strings.HasSuffix(err.Error(), "there are "+strings.Join(keys, ", ")) {
			t.Errorf("%s: the schema has %v, and the loader says: %v", text, keys, err)
		}
		for key, property := range s.Properties {
			if !regexp.MustCompile("[`.{]" + key + "[`.:]").Match(manual) {
				t.Errorf("the manual lacks %s", key)
			}
			visit(property, fmt.Sprintf(around, "{"+key+": %s}"))
		}
	}
	visit(&root, "%s")
}

func TestSchemaAgreesOnValues(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(schemas.Config))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("cellar.schema.json", document); err != nil {
		t.Fatal(err)
	}
	compiled := compiler.MustCompile("cellar.schema.json")
	for text, valid := range map[string]bool{
		sample(t):                               true,
		"site: a":                               true,
		"site: a\nsource: {compare_every: off}": true,
		"site: a\nsource: {poll: 10s}":          true,
		"site: a b":                             false,
		"timezone: UTC":                         false,
		"site: a\ndip_tolerance: 0.5":           false,
		"site: a\npairing: {window: 5}":         false,
	} {
		var decoded any
		if err := yaml.UnmarshalWithOptions([]byte(text), &decoded, yaml.AllowDuplicateMapKey()); err != nil {
			t.Fatal(err)
		}
		_, loaderErr := config.Parse("cellar.yaml", []byte(text))
		if err := compiled.Validate(decoded); (err == nil) != valid || (loaderErr == nil) != valid {
			t.Errorf("%.40q: the schema says %v, and the loader %v", text, err, loaderErr)
		}
	}
}
