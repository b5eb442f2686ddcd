// Package backup copies a ledger and all that its writer remembers, as of one
// commit, into a file, and from there into an empty log of either kind.
//
// Events keep their bytes, and so their hashes. They are streamed, and the chain is
// followed on the way out and on the way in. The state is held in memory, as the
// bridge holds it. docs/internals/formats.md describes the file.
package backup
