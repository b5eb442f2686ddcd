// Package file captures a CSV file or an xlsx workbook that people keep editing,
// or a folder into which a vendor drops exports. Each sheet is a table.
//
// Each saved version is compared with the last, and the difference is one
// transaction. A version that may be incomplete is never believed: the stream waits
// for a better one, and says why. A cell that cannot be read is passed on as text
// that no one could take for a number, so it holds up only its own row.
//
// Files are only ever read, each in one go, so that an editor can save over them.
package file
