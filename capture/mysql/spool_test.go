package mysql

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/capture"
)

func TestSpoolRollsBackAcrossParts(t *testing.T) {
	random, filler := rand.New(rand.NewPCG(1, 2)), strings.Repeat("x", partBytes/5)
	var s spool
	defer s.close()
	var want, got []capture.Change
	for n := range 300 {
		var err error
		if n%20 == 19 {
			want = want[:max(0, len(want)-random.IntN(20))]
			err = s.truncate(len(want))
		} else {
			want = append(want, capture.Change{Table: n, Op: capture.Insert, New: capture.Row{
				{Type: capture.Null}, capture.NumberValue(strconv.Itoa(n)), {Type: capture.Text, Text: filler},
			}})
			err = s.add(want[len(want)-1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	err := s.drain(func(change capture.Change) error {
		got = append(got, change)
		return nil
	})
	if err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %d changes and %v, want %d others", len(got), err, len(want))
	}
}
