package e2e

import (
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

func TestOpeningBalancesAreExactWhileTheCrewWorks(t *testing.T) {
	on(t, bothKinds(), func(_ *testing.T, s *site) {
		crew := s.startCrew(500)
		bridge := s.bridge()
		crew.await(50)
		bridge.stop()
		crew.account()
	})
}

// Kills at any later moment are in the package chaos, whose app rests during the snapshot.
func TestKillDuringTheSnapshotLosesAndDoublesNothing(t *testing.T) {
	on(t, bothKinds(), func(t *testing.T, s *site) {
		random := rand.New(rand.NewPCG(*seed, 0))
		crashWithin := func(limit time.Duration, p *process) {
			time.Sleep(time.Duration(random.Int64N(int64(limit))))
			p.crash()
		}
		crew := s.startCrew(3000)

		// Ever later in the snapshot. On a fast machine, the last may get through.
		for _, limit := range []time.Duration{5, 50, 250, 1000} {
			bridge := s.start("run")
			bridge.until("it starts to read", func() bool {
				return strings.Contains(bridge.stderr.String(), takingSnapshot) || strings.Contains(bridge.stderr.String(), following)
			})
			crashWithin(limit*time.Millisecond, bridge)
		}

		s.bridge().crash()
		crew.account()
		if s.onPostgres() && s.slots() != 1 {
			t.Errorf("the source has %d slots, want 1", s.slots())
		}
	})
}

func TestOpenWindowOutlivesKill(t *testing.T) {
	on(t, bothKinds(), func(t *testing.T, s *site) {
		s.configure("pairing: {window: 1h}")
		bridge := s.bridge()
		racking := job{id: 1, from: 1, to: 3, litres: 700}.do()
		s.app(racking[0] + ";" + racking[1])
		// Once a later job is booked, the source will not send the racking's legs again.
		s.pump(2, 2, 4, 50)
		s.awaitTransfers(bridge, 1)
		bridge.crash()

		s.app(racking[2])
		s.catchUp()
		expectLedger(t, s.audit(nil), `
			transfer | T2 -50, T4 +50
			transfer | T1 -700, T3 +700 | basis=stated; operator=mara`)
	})
}

// MariaDB's ticks stay in the last second for the first half of this one.
func TestOnceWaitsOutAWindowThatItInherits(t *testing.T) {
	on(t, []setup{{mariadb, embedded}}, func(t *testing.T, s *site) {
		bridge := s.bridge()
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
		s.app("UPDATE tanks SET litres = 4940, note = 'leak' WHERE id = 1")
		s.pump(1, 2, 4, 50)
		s.awaitTransfers(bridge, 1)
		bridge.stop()

		s.catchUp()
		expectLedger(t, s.events(), `
			transfer | T2 -50, T4 +50
			adjust   | T1 -60, variance +60 | reason=leak`)
	})
}

func TestSignalStopsTheBridgeCleanly(t *testing.T) {
	on(t, bothLogs, func(_ *testing.T, s *site) {
		crew := s.startCrew(0)
		for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM} {
			bridge := s.bridge()
			crew.untidy.Store(true)
			crew.await(30)
			bridge.signal(signal).exits(0).says("stopped")
			if s.count("SELECT count(*) FROM pg_replication_slots WHERE active AND database = current_database()") > 0 {
				s.t.Errorf("the slot is still in use after %s", signal)
			}
		}
		crew.account()
	})
}

// awaitTransfers waits until a running bridge has booked n transfers in all.
func (s *site) awaitTransfers(bridge *process, n int) {
	s.t.Helper()
	bridge.until("the transfers are booked", func() bool { return len(ofKind(s.events(), ledger.KindTransfer)) >= n })
}
