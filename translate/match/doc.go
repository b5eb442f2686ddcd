// Package match decides which changes of volume are one job. The writer runs it over
// the pairing window and books what it finds. Review runs it over days of unexplained
// adjusts, and proposes what it finds.
//
// [Find] takes three steps:
//
//  1. Generate (generate.go): list the changes whose figures could be one job.
//  2. Score (score.go): weigh each candidate against "these are all dips", in whole
//     points from one table (weights.go).
//  3. Assign (assign.go): logged work first, then the best candidates, each only if it
//     is above a threshold and clear of its rivals.
//
// It is pure. A change is compared with a bounded number of neighbours in a few
// sorted lists, so the cost grows with n log n.
package match
