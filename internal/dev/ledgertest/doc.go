// Package ledgertest makes random ledgers that keep the data contract, for
// property tests and benchmarks. The same [Shape] always gives the same ledger.
//
// Wine is received into tanks, blended, aged in stacks of barrels and bottled.
// Among that is what projections get wrong: late entries, reversals, lots that
// change within a movement, facts that change, and vessels that go below zero.
package ledgertest
