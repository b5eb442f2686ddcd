// Package limits is the table of legal thresholds: the highest losses, the
// least shares behind a label's claims, and the bounds of the tax classes.
//
// Laws change and some figures come from secondary sources, so each one says
// where it was read, and cellar.yaml can replace any of them.
package limits
