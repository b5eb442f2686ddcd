// Package vocabulary has the words of a cellar in English, German, French,
// Spanish, Italian and Portuguese, and finds them in the names of tables and columns.
//
// [Hear] finds further wine countries' languages in an app, and its [Speech] also knows the words for work.
// [RoleOf] tells what a spreadsheet's column holds, and [SheetOptions] lets package
// sheet find a header by that. The names of units are package measure's.
package vocabulary
