// Package app plays the legacy app of a simulated cellar: it turns the cellar's
// entries into transactions on tables.
//
// A [Shape] decides which rows change, and a [Manner] how they are committed and
// when. A [Statement] can be run on Postgres or MySQL, or be turned straight into
// the change that capture would deliver.
package app
