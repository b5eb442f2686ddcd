package debezium

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/sr"
)

// mostReferences bounds the schemas that one may draw on.
const mostReferences = 64

// registry gives the schemas of Avro records. Nil is none.
type registry struct {
	name   string
	client *sr.Client

	mu   sync.Mutex
	byID map[uint32]*schema
}

func newRegistry(config Registry) (*registry, error) {
	if config.URL == "" {
		return nil, nil
	}
	address, err := url.Parse(config.URL)
	if err != nil || address.Host == "" || address.User != nil || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the schema registry's URL must look like http://host:8081 or https://host")
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config.TLS, DisableKeepAlives: true}
	options := []sr.ClientOpt{sr.URLs(strings.TrimRight(config.URL, "/")), sr.HTTPClient(&http.Client{Transport: transport, Timeout: attempt})}
	if config.Username != "" {
		options = append(options, sr.BasicAuth(config.Username, config.Password))
	}
	client, err := sr.NewClient(options...)
	return &registry{name: "the schema registry at " + config.URL, client: client, byID: map[uint32]*schema{}}, err
}

func (r *registry) schema(ctx context.Context, id uint32) (*schema, error) {
	if r == nil {
		return nil, flawf("it looks like Avro: name the connector's registry as source.schema_registry")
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
		return nil, flawf("its schema is %s, which cannot be read: use the JsonConverter or an Avro converter", registered.Type)
	}
	texts, err := r.withReferences(ctx, registered, map[sr.SchemaReference]bool{})
	if err != nil {
		return nil, r.explain(id, err)
	}
	s, err := parseAvro(texts...)
	if err != nil {
		return nil, flawf("its schema, %d in the registry, cannot be read: %w", id, err)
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
	if refusal := refusedTLS(r.name, err); refusal != nil {
		return refusal
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("%s does not speak TLS: begin its URL with http://", r.name)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return passing{fmt.Errorf("%s does not answer (%s); check the address, and that it is running", r.name, failure.Err.Error())}
	}
	response, ok := errors.AsType[*sr.ResponseError](err)
	if !ok {
		return fmt.Errorf("%s does not answer as a registry would: check its URL", r.name)
	}
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("%s refused the login: check the registry's username and password, and that they may read schemas", r.name)
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		return passing{fmt.Errorf("%s answered with status %d", r.name, status)}
	default:
		return flawf("%s has no schema %d (status %d): name the registry that the connector uses, and for Apicurio its /apis/ccompat/v7, with as-confluent=true in the converter",
			r.name, id, status)
	}
}
