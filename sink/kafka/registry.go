package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/cellarledger/cellarledger/schemas"
	"github.com/cellarledger/cellarledger/sink"
)

type registry struct {
	url    string // without credentials
	client *sr.Client
}

// newRegistry returns nil if none is configured.
func newRegistry(config Registry) (*registry, error) {
	if config.URL == "" {
		return nil, nil
	}
	address, err := url.Parse(config.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the schema registry's URL must look like http://host:8081 or https://host")
	}
	if address.User != nil && config.Username == "" {
		config.Username = address.User.Username()
		config.Password, _ = address.User.Password()
	}
	address.User = nil
	r := &registry{url: strings.TrimRight(address.String(), "/")}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config.TLS, DisableKeepAlives: true}
	options := []sr.ClientOpt{sr.URLs(r.url), sr.HTTPClient(&http.Client{Transport: transport, Timeout: patience})}
	if config.Username != "" {
		options = append(options, sr.BasicAuth(config.Username, config.Password))
	}
	r.client, err = sr.NewClient(options...)
	return r, err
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
	name := "the schema registry at " + r.url
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%s has a certificate that cannot be trusted (%w): name the authority that signed it", name, untrusted.Err)
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("%s does not speak TLS: begin its URL with http://", name)
	}
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return fmt.Errorf("%s refused the TLS handshake (%w): give a client certificate that it trusts", name, alert.Err)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("%w: %s does not answer (%s); check the address, and that it is running", sink.ErrUnavailable, name, failure.Err.Error())
	}
	response, ok := errors.AsType[*sr.ResponseError](err)
	if !ok {
		return fmt.Errorf("%s does not answer as a registry would: check its URL", name)
	}
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("%s refused the login: check the registry's username and password, and that they may write subject %s", name, subject)
	case status == http.StatusConflict:
		return fmt.Errorf("%s holds an incompatible schema under subject %s: delete that subject, or use another topic", name, subject)
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		return fmt.Errorf("%w: %s answered with status %d", sink.ErrUnavailable, name, status)
	default:
		return fmt.Errorf("%s refused subject %s with status %d %.200q: check its URL, and that it is not read-only", name, subject, status, response.Message)
	}
}
