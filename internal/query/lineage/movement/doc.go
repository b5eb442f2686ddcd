// Package movement reads events as the work in the cellar that they record: a
// movement that was split into parts is one again, and wine that evaporated is
// told apart from the wine that replaced it. Composition and losses both start
// from this, so they agree on whose wine went where.
package movement
