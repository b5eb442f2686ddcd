package kafka

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/cellarledger/cellarledger/internal/base/broker"
	"github.com/cellarledger/cellarledger/schemas"
	"github.com/cellarledger/cellarledger/sink"
)

type registry struct {
	config broker.Registry
	client *sr.Client
}

// newRegistry returns nil if none is configured.
func newRegistry(config broker.Registry) (*registry, error) {
	if config.URL == "" {
		return nil, nil
	}
	client, err := config.Client(patience)
	return &registry{config, client}, err
}

// framer registers the event's schema, which changes nothing if it is there already.
func (r *registry) framer(ctx context.Context, topic string) (framer, error) {
	if r == nil {
		return framer{}, nil
	}
	const assign = -1 // The registry picks id and version.
	subject := topic + "-value"
	id, err := r.client.RegisterSchema(ctx, subject, sr.Schema{Schema: schemas.EventV1, Type: sr.TypeAvro}, assign, assign)
	switch {
	case err == nil:
		return framer{confluent: true, schemaID: uint32(id)}, nil
	case ctx.Err() != nil:
		return framer{}, ctx.Err()
	}
	return framer{}, r.explain(subject, err)
}

func (r *registry) explain(subject string, err error) error {
	passing, explained := r.config.Explain(err, "write subject "+subject)
	response, _ := errors.AsType[*sr.ResponseError](err)
	switch {
	case passing:
		return fmt.Errorf("%w: %w", sink.ErrUnavailable, explained)
	case explained != nil:
		return explained
	case response.StatusCode == http.StatusConflict:
		return fmt.Errorf("%s holds an incompatible schema under subject %s: delete that subject, or use another topic", r.config, subject)
	}
	return fmt.Errorf("%s refused subject %s with status %d %.200q: check its URL, and that it is not read-only", r.config, subject, response.StatusCode, response.Message)
}
