// Package slab cuts the rows of a log from larger pieces of memory, since allocating
// each by itself is a large part of what a backlog costs.
package slab

import (
	"strings"

	"github.com/cellarledger/cellarledger/capture"
)

// A piece lives as long as anything that was cut from it, so pieces are small.
const (
	pieceValues = 256
	pieceBytes  = 2048
)

// Slab is what is left of the current pieces. Its zero value is ready for use.
type Slab struct {
	values []capture.Value
	texts  strings.Builder
}

// Row returns a row of missing values.
func (s *Slab) Row(width int) capture.Row {
	if len(s.values) <= width {
		s.values = make([]capture.Value, max(width, pieceValues))
	}
	row := s.values[:width:width]
	s.values = s.values[width:]
	return row
}

// Text returns a copy of some bytes.
func (s *Slab) Text(bytes []byte) string {
	if s.texts.Cap()-s.texts.Len() < len(bytes) {
		s.texts.Reset()
		s.texts.Grow(max(len(bytes), pieceBytes))
	}
	start := s.texts.Len()
	s.texts.Write(bytes)
	return s.texts.String()[start:]
}
