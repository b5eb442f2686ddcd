// Package memlog is a log in memory, for the simulation. It passes the conformance
// suite of the real ones, and does no I/O, so it runs on a simulated clock.
package memlog
