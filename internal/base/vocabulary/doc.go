// Package vocabulary has the words of a cellar in English, German, French,
// Spanish, Italian and Portuguese, and finds them in the names of tables and columns.
//
// [RoleOf] tells what a spreadsheet's column holds, and [SheetOptions] lets package
// sheet find a header by that. The names of units are package measure's.
package vocabulary
