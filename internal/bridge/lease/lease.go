// Package lease says who may write to the log: it makes claims, tells whose one is, and
// waits until nobody holds one.
package lease

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/random"
	"github.com/cellarledger/cellarledger/sink"
)

const (
	// RenewEvery is how often a writer shows that it is alive.
	RenewEvery = sink.ClaimLife / 5
	// ReadEvery is how often someone who waits for a writer looks at the claim.
	ReadEvery = 250 * time.Millisecond
)

// Role is a sort of writer. It begins the claims of such a one.
type Role string

// The roles.
const (
	Bridge  Role = ""          // takes the log over at once
	Standby Role = "standby-"  // never displaces a live writer
	StandIn Role = "stand-in-" // a command that writes because no bridge does
)

// Claim returns a new claim for this process. Who names it for people.
func (r Role) Claim(who string) sink.Claim {
	host, _ := os.Hostname()
	return sink.Claim{Writer: string(r) + random.Hex(16), Holder: fmt.Sprintf("%s on %s, pid %d", who, host, os.Getpid())}
}

// RoleOf returns the role of a claim's writer.
func RoleOf(c sink.Claim) Role {
	for _, role := range []Role{Standby, StandIn} {
		if strings.HasPrefix(c.Writer, string(role)) {
			return role
		}
	}
	return Bridge
}

func heldByBridge(c sink.Claim) bool { return c.Writer != "" && RoleOf(c) != StandIn }

// Read returns the log's status, even if its last commit waits for a writer to finish it.
func Read(ctx context.Context, log sink.Log) (sink.Status, error) {
	status, err := log.Status(ctx)
	if errors.Is(err, sink.ErrUnfinished) {
		err = nil
	}
	return status, err
}

// Unchanged reports whether nobody has written to the log or claimed it between two readings.
func Unchanged(a, b sink.Status) bool {
	return a.Head.Seq == b.Head.Seq && a.Claim.Writer == b.Claim.Writer && a.Claim.Renewed.Equal(b.Claim.Renewed)
}
