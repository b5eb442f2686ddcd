// Package versions is the core of the sources that have no log, only one whole
// version of their tables after another: a database that is polled, or a file.
//
// Each version is compared with the last, and the difference is one transaction.
// Of a row it remembers the key and a hash, in the checkpoint's notes, so that the
// ledger's log stays the only durable state. A version in which a table is suddenly
// empty is not believed.
package versions
