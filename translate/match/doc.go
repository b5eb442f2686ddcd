// Package match decides which changes of volume are one job. It is pure, and its
// cost grows with n log n.
package match
