package ledger

import (
	"bytes"
	"errors"
	"testing"
	"time"
)

func TestEveryChangedByteBreaksTheChain(t *testing.T) {
	stored := seal(t, everyField())
	for i := range stored[0] {
		changed := bytes.Clone(stored[0])
		changed[i] ^= 1
		var head Head
		_, err := head.Follow(changed)
		if err == nil {
			_, err = head.Follow(stored[1])
		}
		if err == nil {
			t.Errorf("a change of byte %d went unnoticed", i)
		}
	}
}

func TestARemovedOrRepeatedEventBreaksTheChain(t *testing.T) {
	stored := seal(t, everyField())
	var head Head
	if _, err := head.Follow(stored[0]); err != nil {
		t.Fatal(err)
	}
	for _, next := range [][]byte{stored[0], stored[2]} {
		if _, err := head.Follow(next); !errors.Is(err, ErrBrokenChain) || head.Seq != 1 {
			t.Errorf("got %v with the head at %d", err, head.Seq)
		}
	}
}

func TestRecordedTimeNeverGoesBack(t *testing.T) {
	var head Head
	for _, now := range []time.Time{noon, noon.Add(-time.Hour)} {
		e := transfer()
		if _, err := head.Append(&e, now, nil); err != nil || !e.RecordedTime.Equal(noon) {
			t.Errorf("recorded at %s, %v", e.RecordedTime, err)
		}
	}
}
