package auth

import (
	"context"
	"slices"
)

// Role says what a token may do.
type Role string

// Each role may do all that those before it may.
const (
	// Viewer reads.
	Viewer Role = "viewer"
	// Agent also proposes.
	Agent Role = "agent"
	// Approver also approves, rejects, reverses and explains.
	Approver Role = "approver"
)

// Roles lists the roles, the weakest first.
func Roles() []Role { return []Role{Viewer, Agent, Approver} }

// Covers reports whether r may do what another role may. An unknown role may do nothing.
func (r Role) Covers(least Role) bool {
	rank := slices.Index(Roles(), least)
	return rank >= 0 && slices.Index(Roles(), r) >= rank
}

// User is the holder of a token.
type User struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
}

type userKey struct{}

// With returns a context of requests by a user.
func With(ctx context.Context, u User) context.Context { return context.WithValue(ctx, userKey{}, u) }

// From returns the user that [With] put there.
func From(ctx context.Context) (User, bool) {
	u, ok := ctx.Value(userKey{}).(User)
	return u, ok
}
