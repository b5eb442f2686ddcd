package main

import (
	"context"
	"errors"
	"time"

	"github.com/cellarledger/cellarledger/internal/chain"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	sites "github.com/cellarledger/cellarledger/internal/site"
)

// mostReadings is the target for building an index, in readings of the chain.
const mostReadings = 10

// buildIndexes times the first questions after the indexes were deleted. It holds each against
// reading and checking the chain, which no index can do without.
func (s *site) buildIndexes(ctx context.Context) (rows []row, err error) {
	path := s.config.ProjectionPath()
	if err := errors.Join(projection.Remove(path), projection.Remove(lineage.Path(path))); err != nil {
		return nil, err
	}
	reading, err := s.readChain(ctx)
	if err != nil {
		return nil, err
	}
	for _, index := range []struct{ name, command string }{{"the projection", "balance"}, {"the index of compositions", "composition"}} {
		a, err := s.ask(ctx, index.command, "tanks/1")
		if err != nil {
			return nil, err
		}
		progress("building %s took %.1f s, and %.1f s of CPU", index.name, a.wall.Seconds(), a.cpu.Seconds())
		r := row{question: "Building " + index.name, against: "reading and checking the chain", most: mostReadings}
		r.add(a.wall, reading)
		rows = append(rows, r)
	}
	return rows, nil
}

func (s *site) readChain(ctx context.Context) (time.Duration, error) {
	began := time.Now()
	log, err := sites.OpenLog(s.config)
	if err != nil {
		return 0, err
	}
	defer log.Close()
	reader, err := chain.Open(ctx, log, 1)
	if err == nil {
		err = reader.Check(ctx)
	}
	return time.Since(began), err
}
