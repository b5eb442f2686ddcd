// Package proposal works out what a correction by hand does to the ledger, and
// drafts the corrections that the ledger itself suggests. It only reads.
//
// One rule runs through it: a measurement outranks a memory. A correction that is
// dated before a vessel's dip, or before the vessel was emptied, leaves the volume
// from then on as it is, and changes only how much of it is unexplained.
package proposal
