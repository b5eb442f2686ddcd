// Package random draws the ids of ledgers, claims and requests.
package random

import (
	"crypto/rand"
	"encoding/hex"
)

// Hex returns so many random bytes, in hexadecimal.
func Hex(bytes int) string {
	drawn := make([]byte, bytes)
	_, _ = rand.Read(drawn) // It never fails.
	return hex.EncodeToString(drawn)
}
