// Package embedded keeps a ledger in one SQLite file, for a site without Kafka.
//
// The file is synced on every commit, and any number of processes on the same
// machine may read it while one writes. Triggers refuse to change or remove an
// event. Each Acquire raises an epoch that every write transaction checks, which
// is what shuts an earlier writer out. docs/internals/formats.md describes the tables.
package embedded
