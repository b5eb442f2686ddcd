package main

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
)

func TestVerifyFindsTampering(t *testing.T) {
	const change = "UPDATE events SET data = CAST(replace(data, 'mara', 'nora') AS BLOB) WHERE seq = "
	for name, c := range map[string]struct{ sql, says string }{
		"a changed byte":     {change + "9", "hash of event 9"},
		"the last changed":   {change + "14", "event 14 is not the one"},
		"a removed event":    {"DELETE FROM events WHERE seq = 10", "where event 10 should"},
		"the first removed":  {"DELETE FROM events WHERE seq = 1", "where event 1 should"},
		"the last removed":   {"DELETE FROM events WHERE seq = 14", "ends before event 14"},
		"an event cut short": {"UPDATE events SET data = substr(data, 1, 40) WHERE seq = 10", "not a ledger event"},
	} {
		t.Run(name, func(t *testing.T) {
			s := tankTwelve(t)
			s.tamper("ledger.db", c.sql)
			s.want(exitFailed, "verify", c.says, "backup")
			s.want(exitFailed, "events", c.says, "cellar verify")
			s.want(exitFailed, "balance", "cellar verify")
		})
	}
}

func TestEventsChecksTheLinkOfItsFirstEvent(t *testing.T) {
	s := tankTwelve(t)
	s.tamper("ledger.db", "UPDATE events SET data = CAST(replace(data, 'mara', 'nora') AS BLOB) WHERE seq = 9")
	s.want(exitFailed, "events --from 10", "hash of event 9")
	s.want(exitDone, "events --from 11", "sample")
}

func TestVerifyFindsAStrangersEvent(t *testing.T) {
	s := tankTwelve(t)
	e := s.events[13]
	e.ID = "forged"
	record, err := s.head.Append(&e, s.now, nil)
	s.check(err)
	s.tamper("ledger.db", "INSERT INTO events VALUES (15, ?)", record.Data())
	s.want(exitFailed, "verify", "event 15 was not committed by the ledger's writer")
}

func TestVerifyHoldsEventsToTheContract(t *testing.T) {
	for says, wrong := range map[string]func(s *shelf) []ledger.Event{
		"it has the id of event 14": func(s *shelf) []ledger.Event { return s.events[13:] },
		`of the site "valley"`: func(s *shelf) []ledger.Event {
			e := s.events[13]
			e.ID, e.Site = "", "valley"
			return []ledger.Event{e}
		},
		"it posts to opening, which event 15 had signed": func(s *shelf) []ledger.Event {
			signature := ledger.Event{Kind: ledger.KindClose, EventTime: s.now, Closing: &ledger.Closing{Period: ledger.PeriodOpening, From: s.now, Until: s.now}}
			return []ledger.Event{signature, s.events[3].Reversal()}
		},
		"already reversed by event 15": func(s *shelf) []ledger.Event {
			return []ledger.Event{s.events[9].Reversal(), s.events[9].Reversal()}
		},
	} {
		s := tankTwelve(t)
		s.book(wrong(s)...).want(exitFailed, "verify", says)
	}
	s := tankTwelve(t)
	s.configure("site: valley\ndata_dir: data")
	s.want(exitFailed, "verify", `the ledger of the site "hillside"`)
}

func TestVerifyRemembersALogThatWasCutWithCare(t *testing.T) {
	s := tankTwelve(t)
	backup, err := os.ReadFile(s.path("data/ledger.db"))
	s.check(err)
	head := s.head
	s.book(described("T5", ledger.Subject{Name: "T5"})).want(exitDone, "balance", "T5")
	s.check(os.WriteFile(s.path("data/ledger.db"), backup, 0o600))
	s.head, s.events = head, s.events[:head.Seq]

	s.want(exitFailed, "verify", "has 14 events, but once reached event 15")
	s.book(described("T6", ledger.Subject{Name: "T6"})).want(exitDone, "balance", "T6")
	s.want(exitFailed, "verify", "event 15 is not the one that was read", "projection.db.diverged-")

	aside, err := filepath.Glob(s.path("data/*.diverged-*Z"))
	s.check(err)
	s.check(os.Remove(aside[0]))
	s.want(exitDone, "verify", "15 events")
}

func TestVerifyTellsADeletedLedgerFromANewOne(t *testing.T) {
	s := tankTwelve(t)
	s.want(exitDone, "verify")
	s.check(os.Remove(s.path("data/ledger.db")))
	s.want(exitDone, "balance", "cellar verify")
	s.want(exitFailed, "verify", "has 0 events, but once reached event 14")

	first := described("T1", ledger.Subject{Name: "T1"})
	first.ID, s.head = "another beginning", ledger.Head{}
	s.book(first).want(exitDone, "verify", "another ledger was here", "1 event of hillside")
}

func TestVerifyComparesTheProjection(t *testing.T) {
	s := tankTwelve(t)
	s.want(exitDone, "verify")
	s.tamper("projection.db", "UPDATE postings SET ml = 0 WHERE seq = 14")
	s.want(exitFailed, "verify", "4,980.000 L in the vessel tanks/T12", "4,920.000 L", "cellar rebuild")
	s.want(exitDone, "rebuild", "from 14 events")
	s.want(exitDone, "verify")
	s.tamper("projection.db", "DELETE FROM days WHERE day = (SELECT max(day) FROM days)")
	s.want(exitFailed, "verify", "the snapshot of 2026-03-10", "cellar rebuild")
	s.want(exitDone, "rebuild")
	s.want(exitDone, "verify")
}

func TestVerifyPassesWhileAWriterIsGoing(t *testing.T) {
	s := tankTwelve(t)
	statuses := make(chan int)
	go func() {
		defer close(statuses)
		for range 10 {
			statuses <- newApp(io.Discard, t.Output()).execute(t.Context(), s.args("verify"))
		}
	}()
	for {
		select {
		case status, more := <-statuses:
			if !more {
				return
			} else if status != exitDone {
				t.Errorf("verify exits with %d", status)
			}
		default:
			s.book(work(ledger.KindSample, s.now, "", "", inVessel("T12", "", -1), inAccount(ledger.AccountLab, 1)))
		}
	}
}
