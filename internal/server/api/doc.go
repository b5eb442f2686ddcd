// Package api is the HTTP API under /api/v1, as openapi.yaml describes it. It holds
// each route to a role, and takes the user from the request's context.
package api
