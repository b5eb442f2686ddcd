// Package crash runs the real bridge on a simulated clock, source and log, and fails
// them at every step that it takes. It has only tests; see docs/internals/faults.md.
package crash
