package e2e

import (
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/ledger"
)

func TestSourceRestartsUnderTheBridge(t *testing.T) {
	t.Parallel()
	for _, setup := range bothKinds() {
		t.Run(setup.String(), func(t *testing.T) {
			t.Parallel()
			server := servertest.Private(t, setup.engine)
			s := setup.newSiteOn(t, databaseOn(t, server), "tanks")
			bridge := s.bridge()
			s.pump(1, 1, 3, 10)

			for i, end := range []func(){server.Stop, server.Kill} {
				s.pump(2+2*i, 1, 3, 20+20*i) // The bridge may or may not have read this one.
				end()
				must(t, server.Start(t.Context()))
				s.pump(3+2*i, 1, 3, 30+20*i)
				s.awaitTransfers(bridge, 3+2*i)
			}
			bridge.stop()
			expectLedger(t, s.audit(nil), `
				transfer | T1 -10, T3 +10
				transfer | T1 -20, T3 +20
				transfer | T1 -30, T3 +30
				transfer | T1 -40, T3 +40
				transfer | T1 -50, T3 +50`)
		})
	}
}

func TestChangedMappingNeedsResync(t *testing.T) {
	on(t, bothKinds(), func(t *testing.T, s *site) {
		s.app(`
			CREATE TABLE kegs (id integer PRIMARY KEY, code varchar(10), litres integer);
			INSERT INTO kegs VALUES (1, 'K1', 50)`)
		s.catchUp()
		s.pump(1, 1, 3, 100)

		s.configure(`
vessels:
  - {table: tanks, name: code, class: sort, capacity: capacity}
  - {table: kegs, name: code}
volumes:
  - {table: tanks, vessel: {tanks: id}, lot: lot_id, volume: litres}
  - {table: kegs, vessel: {kegs: id}, volume: litres}
operations:
  - {table: jobs, kind: {value: transfer}, from: {tanks: from_tank}, to: {tanks: to_tank}, volume: litres}`)
		s.stockQuery += " UNION ALL SELECT code, litres FROM kegs"
		before := s.cellar("events", "--json")
		s.start("run").exits(1).says("mapping", "cellar resync")
		if s.cellar("events", "--json") != before {
			t.Error("the refused run changed the ledger")
		}

		s.cellar("resync")
		s.pump(2, 2, 4, 200)
		s.app("UPDATE kegs SET litres = 45")
		s.catchUp()
		expectLedger(t, s.audit(nil), `
			transfer | T1 -100, T3 +100     | basis=stated; operator=mara
			adjust   | K1 +50, variance -50 | reason~gap
			transfer | T2 -200, T4 +200     | basis=stated
			adjust   | K1 -5, variance +5   | reason=unknown`)
	})
}

func TestComparisonRaisesWhatTheLogNeverHad(t *testing.T) {
	on(t, orMatrix(setup{postgres, embedded}, setup{mysql, kafka}), func(t *testing.T, s *site) {
		type finding struct{ Kind, Vessel, Message string }
		review := func() []finding { return decodeLines[finding](t, s.cellar("review", "--json")) }

		if !s.onPostgres() {
			s.configure("source: {compare_every: 1s, url: '" + s.db.URL + "'}")
		}
		crew := s.startCrew(0)
		bridge := s.bridge()
		crew.untidy.Store(true)
		if s.onPostgres() { // Postgres hides only a rewrite, and that starts a comparison at once.
			s.app("ALTER TABLE tanks ALTER litres TYPE decimal(10,3) USING CASE code WHEN 'T1' THEN 4990 ELSE litres END")
		} else {
			s.app("SET SESSION sql_log_bin = 0; UPDATE tanks SET litres = 4990 WHERE id = 1")
		}

		var found []finding
		bridge.until("it raises a finding", func() bool {
			found = review()
			return len(found) > 0
		})
		if len(found) != 1 || found[0].Kind != "drift" || found[0].Vessel != "T1" || !strings.Contains(found[0].Message, "cellar resync") {
			t.Errorf("the findings are %+v, want a drift of T1 alone", found)
		}
		crew.stop()
		bridge.stop()
		s.start("verify", "--source").exits(1).says("T1", "4,990")

		s.cellar("resync")
		if found := review(); len(found) > 0 {
			t.Errorf("after resync, the findings are %+v", found)
		}
		events := s.audit(nil)
		last := len(events) - 1
		for events[last].Kind != ledger.KindTransfer && events[last].Kind != ledger.KindReversal {
			last--
		}
		crew.compare(events[:last+1])
		expectLedger(t, events[last+1:], "adjust | T1 -10, variance +10 | reason~gap")
	})
}
