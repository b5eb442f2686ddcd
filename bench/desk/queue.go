package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
)

// worked is what it took to list a queue, and to approve its transfers.
type worked struct{ review, approve answer }

// longQueue holds a queue against one a tenth as long.
func longQueue(ctx context.Context, folder string) ([]row, error) {
	adjusts := scaled(20_000)
	short, err := workThrough(ctx, folder+"-tenth", adjusts/10)
	if err != nil {
		return nil, err
	}
	long, err := workThrough(ctx, folder, adjusts)
	if err != nil {
		return nil, err
	}
	tenfold := func(what string, long, short answer) row {
		return row{what, long.CPU.Seconds() / short.CPU.Seconds(), 12, "times", fmt.Sprintf("%.2f s of CPU in %.2f s for %d proposals, and %.2f s of CPU for %d",
			long.CPU.Seconds(), long.Wall.Seconds(), long.lines(), short.CPU.Seconds(), short.lines())}
	}
	return []row{
		tenfold(fmt.Sprintf("`review`, CPU for %d adjusts against a tenth", adjusts), long.review, short.review),
		tenfold("`approve --all`, likewise", long.approve, short.approve),
	}, nil
}

// workThrough fails unless each transfer is booked, and no vessel's volume changes by that.
func workThrough(ctx context.Context, folder string, adjusts int) (w worked, err error) {
	progress("a queue of %d adjusts", adjusts)
	s, err := newDips(adjusts).write(ctx, folder)
	if err != nil {
		return w, err
	}
	before, err := s.ask(ctx, "balance", "--csv") // This builds the projection.
	if err != nil {
		return w, err
	}
	if w.review, err = s.ask(ctx, "review", "--json"); err != nil {
		return w, err
	}
	if w.approve, err = s.ask(ctx, "approve", "--all", "--kind", "cancelling_adjusts", "--by", "mara", "--json"); err != nil {
		return w, err
	}
	after, err := s.ask(ctx, "balance", "--csv")
	proposed, booked := bytes.Count(w.review.printed, []byte(`"cancelling_adjusts"`)), bytes.Count(w.approve.printed, []byte(`"first_seq"`))
	switch {
	case err != nil:
	case booked != proposed || booked < adjusts/4:
		err = fmt.Errorf("%d adjusts gave %d transfers, and %d were booked", adjusts, proposed, booked)
	case !bytes.Equal(before.printed, after.printed):
		err = errors.New("the approvals have changed a balance")
	}
	return w, err
}
