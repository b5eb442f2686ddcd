package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/cellarledger/cellarledger/ledger"
)

// booksOf adds up lines of JSON by vessel. A volume with a fourth decimal is an error.
func booksOf(lines []byte) (map[string]ledger.Volume, error) {
	books := map[string]ledger.Volume{}
	for line := range bytes.Lines(lines) {
		var row struct {
			VesselID string        `json:"vessel_id"`
			Litres   ledger.Volume `json:"litres_20c"`
			Plain    ledger.Volume `json:"volume_l"`
		}
		if err := json.Unmarshal(line, &row); err != nil {
			return nil, fmt.Errorf("%w in %s", err, line)
		}
		books[row.VesselID] += row.Litres + row.Plain
	}
	return books, nil
}

func sumOf(lines []byte) (sum ledger.Volume, err error) {
	books, err := booksOf(lines)
	for _, volume := range books {
		sum += volume
	}
	return sum, err
}

// sameBooks takes a vessel that is left out for an empty one.
func sameBooks(balance, plain []byte) error {
	x, errX := booksOf(balance)
	y, errY := booksOf(plain)
	if err := errors.Join(errX, errY); err != nil {
		return err
	}
	filled := false
	for _, books := range []map[string]ledger.Volume{x, y} {
		for id := range books {
			filled = filled || x[id] != 0
			if x[id] != y[id] {
				return fmt.Errorf("%s has %s L by balance, and %s L by the plain query", id, x[id], y[id])
			}
		}
	}
	if !filled {
		return errors.New("both answers have no wine at all")
	}
	return nil
}
