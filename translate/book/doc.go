// Package book keeps a vessel's wine in litres at 20 °C, beside the figures that the app
// has for it, and works out what a job does to those books.
//
// It does not know which changes belong together, or when they are due. The translator
// hands it one job at a time: [Pour.Draw] for each source, [Pour.Share] and [Pour.Fill]
// for what arrives, and [Pour.Balance] for what was lost or crossed the cellar's door.
package book
