// Package dates reads the dates, times and periods that people type, in a site's
// zone. It takes the year first and nothing else, so that it never has to guess.
package dates
