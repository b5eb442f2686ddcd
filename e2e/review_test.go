package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

func (s *site) review() []proposal.Item {
	s.t.Helper()
	return decodeLines[proposal.Item](s.t, s.cellar("review", "--json"))
}

// ask runs a command that proposes or decides, given as one line.
func (s *site) ask(line string) proposal.Receipt {
	s.t.Helper()
	return decodeLines[proposal.Receipt](s.t, s.cellar(append(strings.Fields(line), "--json")...))[0]
}

// byHand proposes a movement and approves it.
func (s *site) byHand(flags string) {
	s.t.Helper()
	s.ask("approve --by mara " + s.ask("propose --by jonas --reason forgotten "+flags).ID)
}

func (s *site) wantQueue(kinds ...string) {
	s.t.Helper()
	var got []string
	for _, item := range s.review() {
		got = append(got, string(item.Kind))
	}
	slices.Sort(got)
	if !slices.Equal(got, kinds) {
		s.t.Fatalf("the queue has %q, want %q", got, kinds)
	}
}

func TestApprovalsGoThroughTheBridgeOrStandInForIt(t *testing.T) {
	on(t, bothLogs, func(t *testing.T, s *site) {
		bridge := s.bridge()
		s.app("UPDATE tanks SET litres = 4940 WHERE id = 1")
		bridge.until("the dip is booked", func() bool { return len(ofKind(s.events(), ledger.KindAdjust)) == 1 })
		top := s.ask("propose --kind top --from T1 --to B-17 --litres 40 --rationale 4417 --by jonas")
		expectLedger(t, s.events(), "adjust | T1 -60, variance +60")

		first, second := s.start("approve", top.ID, "--by", "mara"), s.start("approve", top.ID[:6], "--by", "lena")
		if said := first.exits(0).stdout.String() + second.exits(0).stdout.String(); strings.Count(said, "already approved") != 1 {
			t.Errorf("two approvals at once said\n%s", said)
		}
		s.start("reject", top.ID).exits(1).says("1 of 1 refused")
		bridge.stop()

		s.byHand("--kind transfer --from T2 --to T3 --litres 500")
		events := s.audit(volumes{"B-17": 228_000, "T2": 2_500_000, "T3": 500_000})
		expectLedger(t, events, `
			adjust   | T1 -60, variance +60
			reversal | T1 +60, variance -60
			top      | T1 -40, B-17 +3, loss +37 | reason=4417
			adjust   | T1 -20, variance +20      | reason=unknown; basis=unexplained
			transfer | T2 -500, T3 +500`)
		if by := events[len(events)-1].Evidence; by.Proposer != "jonas" || by.Approver != "mara" || by.Rationale != "forgotten" {
			t.Errorf("the transfer's evidence is %+v", by)
		}
		s.wantQueue()
	})
}

func TestWorkBookedByHandDoesNotCountTwice(t *testing.T) {
	t.Parallel()
	const transfer = "transfer | T2 -500, T3 +500"
	const superseded = transfer + "\nreversal | T2 +500, T3 -500 | reason=the app now has this work\n" + transfer
	pump := job{id: 1, from: 2, to: 3, litres: 500}
	for name, c := range map[string]struct{ app, ledger string }{
		"logged":            {transaction(pump.do()), superseded},
		"logged and voided": {transaction(pump.do()) + ";" + transaction(pump.void()), superseded + "\nreversal | T2 +500, T3 -500 | reason~voided"},
		"typed":             {transaction(job{from: 2, to: 3, litres: 500}.move(500)), transfer},
		"typed, then more":  {transaction(job{from: 2, to: 3, litres: 500}.move(500)) + ";" + transaction(job{id: 2, from: 2, to: 3, litres: 500}.do()), transfer + "\n" + transfer},
		"dipped":            {"UPDATE tanks SET litres = CASE id WHEN 2 THEN 2500 ELSE 450 END, lot_id = 2 WHERE id IN (2, 3)", transfer + "\nadjust | T3 -50, variance +50"},
	} {
		t.Run(name, func(t *testing.T) {
			on(t, bothLogs[:1], func(t *testing.T, s *site) {
				s.app("UPDATE tanks SET lot_id = 2 WHERE id = 3")
				s.catchUp()
				s.byHand("--kind transfer --from T2 --to T3 --litres 500")
				s.app(c.app)
				s.catchUp()
				expectLedger(t, s.audit(nil), c.ledger)
				s.wantQueue()
			})
		})
	}
}

func TestTheAppCountsTwiceWhatADipHadFound(t *testing.T) {
	on(t, bothLogs[:1], func(_ *testing.T, s *site) {
		s.catchUp()
		s.app("UPDATE tanks SET litres = 4940 WHERE id = 1")
		s.catchUp()
		s.byHand("--kind transfer --from T1 --to T3 --litres 40")
		s.pump(1, 1, 3, 40)
		s.catchUp()
		s.audit(volumes{"T1": 4_940_000})
		s.wantQueue("already_booked")
		s.start("verify", "--source").exits(0).says("T1 has 40.000 L more in the book")
		s.app(transaction(job{id: 1, from: 1, to: 3, litres: 40}.void()))
		s.catchUp()
		s.audit(nil)
	})
}

func TestAReversalByHandIsNotUndoneAgainByTheApp(t *testing.T) {
	on(t, bothLogs[:1], func(t *testing.T, s *site) {
		s.catchUp()
		s.pump(1, 2, 3, 500)
		s.catchUp()
		s.ask(fmt.Sprint("reverse --reason twice ", ofKind(s.events(), ledger.KindTransfer)[0].Seq))
		s.audit(volumes{"T2": 3_000_000, "T3": 0})
		s.app(transaction(job{id: 1, from: 2, to: 3, litres: 500}.void()))
		s.catchUp()
		expectLedger(t, s.audit(nil), "transfer | T2 -500, T3 +500\nreversal | T2 +500, T3 -500 | reason=twice")
	})
}

func TestTheBridgeDraftsProposals(t *testing.T) {
	on(t, bothLogs[:1], func(t *testing.T, s *site) {
		s.catchUp()
		for _, round := range []string{
			`UPDATE tanks SET litres = 4000 WHERE id = 1; UPDATE tanks SET litres = 300 WHERE id = 2; UPDATE tanks SET litres = 0 WHERE id = 18;
			 UPDATE tanks SET litres = 190 WHERE id = 19`,
			`UPDATE tanks SET litres = 990, lot_id = 1 WHERE id = 3; UPDATE tanks SET litres = 2995 WHERE id = 2;
			 UPDATE tanks SET litres = 5000, lot_id = 2 WHERE id = 12`,
			`INSERT INTO jobs (id, task, from_tank, litres) VALUES (1, 'LAB', 17, 2);
			 INSERT INTO jobs (id, task, from_tank, litres, done_at) VALUES (2, 'LAB', 19, 15, '2026-02-01 09:00');
			 UPDATE tanks SET litres = 175 WHERE id = 19`,
		} {
			s.app(round)
			s.catchUp()
		}
		s.wantQueue("already_dipped", "cancelling_adjusts", "drain_to_zero", "fill_from_empty", "moved_nothing", "typo")
		approve := []string{"approve", "--by", "mara"}
		for _, item := range s.review() {
			approve = append(approve, item.ID)
		}
		s.cellar(approve...)
		s.wantQueue()

		events := s.audit(volumes{"B-17": 223_000, "B-19": 190_000})
		for _, reversal := range ofKind(events, ledger.KindReversal) {
			events[*reversal.Reverses-1].Kind, events[reversal.Seq-1].Kind = ledger.KindObserve, ledger.KindObserve
		}
		expectLedger(t, events, `
			transfer | T1 -1000, T3 +990, loss +10
			adjust   | T2 -5, variance +5
			receive  | T12 +5000, supply -5000
			bottle   | B-18 -200, finished_goods +200
			sample   | B-17 -2, lab +2
			sample   | B-19 -15, lab +15
			adjust   | B-19 -5, variance +5`)
	})
}

func TestApprovalDoesNotRepeatWhatTheAppHasBookedSince(t *testing.T) {
	on(t, bothLogs[:1], func(_ *testing.T, s *site) {
		s.catchUp()
		const ask = "propose --kind transfer --from T2 --to T3 --litres 500 --reason forgotten"
		proposed := s.ask(ask)
		s.pump(1, 2, 3, 500)
		s.catchUp()
		s.start("approve", proposed.ID).exits(1)
		s.ask("reject " + proposed.ID)
		s.audit(nil)

		// This one is further work, which the app then gets in two halves.
		s.ask("approve " + s.ask(ask+" --again").ID)
		s.pump(2, 2, 3, 250)
		s.catchUp()
		s.wantQueue("already_booked")
		s.pump(3, 2, 3, 250)
		s.catchUp()
		s.wantQueue()
		s.audit(nil)
	})
}

func TestLateJobsComeOutOfEveryDipThatHadFoundThem(t *testing.T) {
	for name, dipAgain := range map[string]bool{"at once": false, "after another dip": true} {
		t.Run(name, func(t *testing.T) {
			on(t, bothLogs[:1], func(_ *testing.T, s *site) {
				s.catchUp()
				for _, dip := range []string{"4500 WHERE id = 1", "3500 WHERE id = 2"} {
					s.app("UPDATE tanks SET litres = " + dip)
					s.catchUp()
				}
				late := []job{{id: 1, from: 1, to: 2, litres: 300}, {id: 2, from: 1, to: 2, litres: 200}}
				for _, j := range late {
					s.app(transaction(append(j.do(), fmt.Sprint("UPDATE jobs SET done_at = '2026-02-01 09:00' WHERE id = ", j.id))))
				}
				if dipAgain {
					s.app("UPDATE tanks SET litres = 4500 WHERE id = 1")
				}
				s.catchUp()
				s.cellar("approve", "--all", "--kind", "already_dipped")
				s.audit(volumes{"T1": 4_500_000, "T2": 3_500_000})
				if !dipAgain {
					s.app(transaction(late[0].void()) + ";" + transaction(late[1].void()))
					s.catchUp()
					s.audit(nil)
				}
			})
		})
	}
}
