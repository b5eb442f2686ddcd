package servertest

import (
	"context"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// Seaweed returns the shared S3 server and Iceberg catalog. Use names that no
// other test would. It sets the server's environment for the test, which
// therefore cannot be a parallel one.
func Seaweed(t testing.TB) *servers.Seaweed {
	t.Helper()
	server := share(t, "seaweed", func(ctx context.Context) (*servers.Seaweed, func() error, error) {
		server, err := servers.StartSeaweed(ctx)
		if err != nil {
			return nil, nil, err
		}
		return server, server.Close, nil
	})
	PointAWS(t, server.S3URL)
	return server
}

// PointAWS sends the test's AWS clients to an endpoint, and nowhere else.
func PointAWS(t testing.TB, endpoint string) {
	for _, variable := range servers.AWSEnvironment(endpoint) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}
