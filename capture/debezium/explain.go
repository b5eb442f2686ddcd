package debezium

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/cellarledger/cellarledger/capture"
)

// explain sorts the failure of a request into what a person must mend and what may
// pass. It quotes nothing that a broker says about a login, which could repeat the password.
func (k *kafka) explain(topic string, err error) error {
	if refusal := refusedTLS(k.name, err); refusal != nil {
		return refusal
	}
	code, answered := errors.AsType[*kerr.Error](err)
	switch code {
	case kerr.SaslAuthenticationFailed:
		return fmt.Errorf("%s refused user %q: check the username, password and mechanism under source.sasl", k.name, k.sasl.Username)
	case kerr.UnsupportedSaslMechanism:
		return fmt.Errorf("%s does not offer the SASL mechanism %s: choose one that it does", k.name, k.sasl.Mechanism)
	case kerr.IllegalSaslState:
		return fmt.Errorf("%s expects no login on this port: remove source.sasl, or use its SASL port", k.name)
	case kerr.TopicAuthorizationFailed:
		return fmt.Errorf("%s does not allow this user to read topic %s: add an ACL for Read on it, even if it does not exist", k.name, topic)
	}
	if answered {
		return passing{fmt.Errorf("%s cannot serve topic %s: %w", k.name, topic, err)}
	}
	why := err.Error()
	if errors.Is(err, context.DeadlineExceeded) {
		why = "nothing within " + attempt.String()
	}
	return passing{fmt.Errorf("%s does not answer (%s); check the address, that the broker is running, and whether it expects source.tls or source.sasl", k.name, why)}
}

// refusedTLS words an error of a handshake, and returns nil for any other.
func refusedTLS(server string, err error) error {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%s has a certificate that cannot be trusted (%w): name the authority that signed it, and use a host name that it is for", server, untrusted.Err)
	}
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return fmt.Errorf("%s refused the TLS handshake (%w): give a client certificate that it trusts", server, alert.Err)
	}
	return nil
}

// flaw is something wrong with one record. Unlike other errors it is no reason to
// give up folding a topic, since a later snapshot may make up for the record.
type flaw struct{ error }

func flawf(format string, args ...any) error { return flaw{fmt.Errorf(format, args...)} }

func isFlaw(err error) bool {
	_, is := errors.AsType[flaw](err)
	return is
}

func gapf(format string, args ...any) error {
	return &capture.GapError{Cause: fmt.Sprintf(format, args...)}
}

// snapshotAgain is the fix for a topic that does not add up to its table.
const snapshotAgain = `have Debezium send the whole table again, with an execute-snapshot signal of the type "blocking"`
