package bridge

import (
	"context"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/sink"
)

const (
	// standInPrefix begins the claim of a command that writes because no bridge does.
	standInPrefix = "stand-in-"
	// standInKey is the entry that names the last such command.
	standInKey = "bridge/stand-in"
)

// standIn is the writer for just long enough to answer the inbox.
func (b *bridge) standIn(ctx context.Context) error {
	return b.hold(ctx, func(t *term) error {
		requests, err := t.committer.requests()
		if err != nil {
			return err
		}
		plan, err := t.saved.plan(t.config)
		if err == nil {
			err = t.restore(plan)
		}
		if err != nil {
			return err
		}
		if err := t.book.put(sink.Entry{Key: standInKey, Value: []byte(b.claim.Writer)}); err != nil {
			return err
		}
		if err := t.answer(requests); err != nil {
			return err
		}
		return t.commitNow()
	})
}

// stoodIn reports whether a bridge that was shut out lost the log to a mere
// command, and so may take it back. A command cannot tell a dead bridge from one
// that was paused or cut off, nor see one that starts in the same instant.
func (b *bridge) stoodIn(ctx context.Context) bool {
	// Kafka fences the old writer before the new one's claim shows, and a writer that
	// is fenced as it starts has not shown its own either.
	for began := time.Now(); time.Since(began) < renewEvery; time.Sleep(claimEvery) {
		if status, err := b.log.Status(ctx); err != nil || b.isSuccessor(status.Claim.Writer) {
			break
		}
	}
	saved, err := Load(ctx, b.log)
	if err != nil {
		return false
	}
	holder := saved.Claim.Writer
	return strings.HasPrefix(holder, standInPrefix) || holder == "" && string(saved.entries[standInKey]) != b.lastStandIn
}
