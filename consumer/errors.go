package consumer

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/fetch"
)

// mayPass reports whether waiting could mend an error.
func mayPass(err error) bool {
	// This comes first because a kafka.Error is a net.Error too.
	if code, ok := errors.AsType[kafka.Error](err); ok {
		return code.Temporary() || code == kafka.BrokerNotAvailable || code == kafka.ReplicaNotAvailable
	}
	_, leaderless := errors.AsType[*fetch.Error](err)
	_, network := errors.AsType[net.Error](err)
	return leaderless || network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// explain adds the topic and, where one is known, the fix.
func (t Topic) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("reading %s at %s: %w%s", t.Name, strings.Join(t.Brokers, ","), err, fix(err))
}

func fix(err error) string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, kafka.UnknownTopicOrPartition):
		return "; check the topic's name, and that `cellar run` has made it"
	case errors.Is(err, kafka.OffsetOutOfRange):
		return "; the topic has lost events, or the saved position is another topic's: run `cellar verify`"
	case errors.Is(err, kafka.TopicAuthorizationFailed):
		return "; let this user describe and read the topic"
	case errors.Is(err, kafka.SASLAuthenticationFailed), errors.Is(err, kafka.UnsupportedSASLMechanism):
		return "; check the user, password and mechanism in SASL"
	case untrusted:
		return "; put the broker's authority into TLS.RootCAs, and use a host name that its certificate has"
	case mayPass(err):
		return "; check that the broker is up, and whether it asks for TLS or SASL"
	}
	return ""
}
