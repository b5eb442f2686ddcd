package bridge

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/cellarledger/cellarledger/capture"
)

// longNotes is a stream of so many transactions, each with 100 kB of text.
type longNotes struct {
	capture.Stream
	given, all int
}

func (s *longNotes) Next(context.Context) (capture.Batch, error) {
	if s.given == s.all {
		return capture.Batch{}, io.EOF
	}
	s.given++
	row := capture.Row{{Type: capture.Text, Text: strings.Repeat("x", 100_000)}}
	return capture.Batch{Changes: []capture.Change{{New: row}}, Checkpoint: capture.Checkpoint{Position: strconv.Itoa(s.given)}}, nil
}

func TestReadingAheadKeepsTheOrderAndIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stream := &longNotes{all: 50}
		ahead := startReading(t.Context(), stream)
		defer ahead.stop()
		var deliveries []delivery
		for taken := 0; ; {
			synctest.Wait()
			if most := aheadBytes/100_000 + 1; stream.given-taken > most {
				t.Fatalf("%d transactions were read ahead, and %d is the most", stream.given-taken, most)
			}
			<-ahead.ready
			deliveries = ahead.take(deliveries)
			for _, d := range deliveries {
				if errors.Is(d.err, io.EOF) && taken == stream.all {
					return
				}
				taken++
				if d.err != nil || d.batch.Checkpoint.Position != strconv.Itoa(taken) {
					t.Fatalf("delivery %d is at %q, with %v", taken, d.batch.Checkpoint.Position, d.err)
				}
			}
		}
	})
}

func TestReadingAheadStopsWhileItWaitsForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stream := &longNotes{all: 50}
		ahead := startReading(t.Context(), stream)
		synctest.Wait()
		before := stream.given
		ahead.stop()
		if stream.given != before {
			t.Errorf("%d more transactions were read after the stop", stream.given-before)
		}
	})
}
