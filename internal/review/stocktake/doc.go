// Package stocktake reads the files in which people count a cellar, and makes the
// sheet on which they sign its opening balances. What a count books is for package
// proposal to say.
package stocktake
