// Package score runs a simulated year through the translator, and compares the
// ledger with what the cellar really did.
//
// An event belongs to the entry whose transaction its evidence names. Events that
// were reversed, and their reversals, are set aside. Litres are compared net per
// vessel, and are right within 2 mL. Where the app has temperatures, the ledger's
// litres are not the typed ones, and are right within 0.5 %; in a job that empties
// a vessel, which takes its thermal remainder along, they may be out by a further
// 0.5 % of that vessel's capacity.
//
// # Measures
//
// [Accounted]: each change of a vessel's stored volume. It counts if, the next
// time that the app rests for longer than two windows and ten minutes, the vessel's
// book equals its stored volume to the millilitre. A vessel that the ledger moved
// in that time and the app did not is a further change, and counts on the same
// terms. This alone is measured with temperatures and the dip tolerance taken out
// of the mapping.
//
// [Logged]: each job in the app's log that moved wine, as it stood after any
// correction. It counts if its stated movements all have its kind, touch no other
// vessel, and move each of its vessels by the stored change or by the log's figure.
// A voided job counts if no movement or adjust is left of it. Where people type each
// leg and the window is the default, logged jobs can only be proposed, and count there.
//
// [Found]: each unlogged job in which stored volumes both fell and rose. It counts
// if inferred movements between vessels, of any kind, move exactly its vessels by
// their stored changes, or a proposal does. [FoundLitres] counts the litres that
// arrived in each vessel, if those and all the job's falls are right.
// Jobs that were corrected or voided are not asked for. Neither are
// jobs that the app was never told of, or a topping that left the barrels' stored
// volumes alone: no reader of the app could find them.
//
// [Receipts], [Bottlings]: each such job that is unlogged. It counts if a rule gave
// its stored change that kind.
//
// [FalseMovements]: each inferred event that touches two vessels or more. It is
// false unless its entry is a movement, and changed each of those vessels by those
// litres. An entry with a typo or the wrong tank is taken at its word, and
// entries that one poll found in the same vessel count as one.
//
// [FalseKinds]: each other inferred event that moves wine, adjusts and relabels
// apart. It is false unless its entry has that kind, that vessel and those litres.
//
// [WrongProposals]: each draft that the bridge offers at the year's end. A job is wrong
// unless it has exactly the vessels and litres of one entry; a row of the log, unless it
// replaces adjusts or a movement of its own job only; a typo, unless it was corrected;
// and a fill or drain, unless the wine came from outside or went there.
//
// [SoldAsBottled]: each drain to zero that is offered as a bottling, where the wine did
// leave the cellar. It counts against the bridge if the wine was sold in bulk.
//
// [ThermalAtRest], [ThermalAfterWork]: each dip in a flawless, fully logged year,
// with no dip tolerance. There, only temperature can set a dip apart from the
// book, so any adjust counts against it. The first is for dips that follow a dip,
// the second for the first dip after a movement. Shapes without temperatures have none.
//
// The baseline books every change of a stored volume as an adjust, and is judged
// by the same code.
package score
