package bridge

import (
	"cmp"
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
	writer, err := b.log.Acquire(ctx, b.claim)
	if err != nil {
		return err
	}
	saved, err := Load(ctx, b.log)
	if err != nil {
		_ = writer.Close(ctx)
		return err
	}
	committer := startCommitter(ctx, writer, saved.Head, b.OnCommit)
	defer committer.stop()
	book := newBook(ctx, b.log, b.config.ProjectionPath(), saved.Head)
	defer book.close()

	requests, err := committer.requests()
	if err == nil {
		err = b.answer(book, cmp.Or(saved.site, b.config.Site), requests)
	}
	if err != nil {
		return err
	}
	batch := book.page().Batch
	batch.Entries = append(batch.Entries, sink.Entry{Key: standInKey, Value: []byte(b.claim.Writer)})
	if err := committer.send(part{Batch: batch}); err != nil {
		return err
	}
	return committer.wait()
}

// stoodIn reports whether a bridge that was shut out lost the log to a mere
// command, and so may take it back. A command cannot tell a dead bridge from one
// that was paused or cut off, nor see one that starts in the same instant.
func (b *bridge) stoodIn(ctx context.Context) bool {
	// Kafka fences the old writer before the new one's claim shows.
	for began := time.Now(); time.Since(began) < renewEvery; time.Sleep(claimEvery) {
		if status, err := b.log.Status(ctx); err != nil || status.Claim.Writer != b.claim.Writer {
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
