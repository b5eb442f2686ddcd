// Package measure reads the names of units as people write them beside a figure or
// in a header, in English, German, French, Spanish, Italian and Portuguese.
package measure
