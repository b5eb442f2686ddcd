package debezium

import (
	"cmp"
	"context"
	"sync"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/cellarledger/cellarledger/internal/base/broker"
)

// mostReferences bounds the schemas that one may draw on.
const mostReferences = 64

// registry gives the schemas of Avro records. Nil is none.
type registry struct {
	config broker.Registry
	client *sr.Client

	mu   sync.Mutex
	byID map[uint32]*schema
}

func newRegistry(config broker.Registry) (*registry, error) {
	if config.URL == "" {
		return nil, nil
	}
	client, err := config.Client(attempt)
	return &registry{config: config, client: client, byID: map[uint32]*schema{}}, err
}

func (r *registry) schema(ctx context.Context, id uint32) (*schema, error) {
	if r == nil {
		return nil, badRecordf("it looks like Avro: name the connector's registry as source.schema_registry")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.byID[id]; s != nil {
		return s, nil
	}
	registered, err := r.client.SchemaByID(ctx, int(id))
	if err != nil {
		return nil, r.explain(id, err)
	}
	if registered.Type != sr.TypeAvro {
		return nil, badRecordf("its schema is %s, which cannot be read: use the JsonConverter or an Avro converter", registered.Type)
	}
	texts, err := r.withReferences(ctx, registered, map[sr.SchemaReference]bool{})
	if err != nil {
		return nil, r.explain(id, err)
	}
	s, err := parseAvro(texts...)
	if err != nil {
		return nil, badRecordf("its schema, %d in the registry, cannot be read: %w", id, err)
	}
	r.byID[id] = s
	return s, nil
}

// withReferences returns a schema's text, after those of the schemas that it refers to.
func (r *registry) withReferences(ctx context.Context, s sr.Schema, seen map[sr.SchemaReference]bool) (texts []string, err error) {
	for _, reference := range s.References {
		if seen[reference] || len(seen) == mostReferences {
			continue
		}
		seen[reference] = true
		other, err := r.client.SchemaByVersion(ctx, reference.Subject, reference.Version)
		if err != nil {
			return nil, err
		}
		more, err := r.withReferences(ctx, other.Schema, seen)
		if err != nil {
			return nil, err
		}
		texts = append(texts, more...)
	}
	return append(texts, s.Schema), nil
}

func (r *registry) explain(id uint32, err error) error {
	mayPass, explained := r.config.Explain(err, "read schemas")
	if mayPass {
		return transient{explained}
	}
	return cmp.Or(explained, badRecordf("%s has no schema %d: name the registry that the connector uses, "+
		"and for Apicurio its /apis/ccompat/v7, with as-confluent=true in the converter", r.config, id))
}
