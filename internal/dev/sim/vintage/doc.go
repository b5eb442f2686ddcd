// Package vintage is what the two fault tests share: the work that a simulated app
// commits, and the judge of the ledger that came of it.
//
// People approve samples in between, all from one reserve tank that the app never
// touches. So whenever an approval lands, the app's events stay the same.
package vintage
