// Package balances says what the cellar held at any moment, as the ledger knew it
// at any other: by vessel, lot, class of vessel or attribute of lot.
//
// Vessels and lots have today's names. Classes and attributes are the last that
// were known, so that a corrected variety holds for the past too.
package balances
