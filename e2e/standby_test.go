//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const takingOver = "taking over"

func (s *site) standby() *process { return s.start("run", "--standby") }

// behind waits until a standby has seen that another process is the writer.
func (p *process) behind(writer *process) *process {
	p.t.Helper()
	return p.await(fmt.Sprintf(`pid %d"`, writer.cmd.Process.Pid))
}

// wantTakeovers checks how often some standbys went to the source, in all.
func wantTakeovers(t *testing.T, want int, standbys ...*process) {
	t.Helper()
	said := ""
	for _, p := range standbys {
		said += p.stderr.String() + "\n"
	}
	if got := strings.Count(said, takingOver); got != want {
		t.Errorf("%d takeovers, want %d:\n%s", got, want, said)
	}
}

func TestStandbysSettleOnOneWriter(t *testing.T) {
	on(t, bothKinds(), func(t *testing.T, s *site) {
		crew := s.startCrew(0)
		all := []*process{s.standby(), s.standby(), s.standby()}
		// next takes the one that has become the writer out of those that wait.
		waiting := slices.Clone(all)
		next := func() (writer *process) {
			eventually(t, "a standby to take over", func() bool {
				at := slices.IndexFunc(waiting, func(p *process) bool { return !p.running() || strings.Contains(p.stderr.String(), takingOver) })
				if at >= 0 {
					writer = waiting[at]
					waiting = slices.Delete(waiting, at, at+1)
				}
				return at >= 0
			})
			writer.await(following)
			for _, p := range waiting {
				p.behind(writer)
			}
			return writer
		}

		first := next() // They race for an empty log.
		crew.untidy.Store(true)
		crew.await(20)
		crew.stop()
		s.pause(first)
		second := next() // Two race for a stale claim.
		first.signal(syscall.SIGCONT).behind(second)
		first.stop()
		waiting[0].stop()
		crew.settle(second)
		wantTakeovers(t, 2, all...)
	})
}

func TestStandbyYieldsToRunAndResync(t *testing.T) {
	on(t, orMatrix(setup{postgres, embedded}), func(t *testing.T, s *site) {
		bridge := s.bridge()
		standby := s.standby().behind(bridge)
		s.pump(1, 2, 3, 50)
		s.awaitTransfers(bridge, 1)
		wantTakeovers(t, 0, standby)

		s.cellar("resync")
		bridge.exits(1)
		s.ask("propose --kind sample --from T1 --litres 1 --reason lab")
		standby.await(following)

		// A supervisor starts the loser again, which then is a standby too.
		bridge = s.bridge()
		standby.behind(bridge).stop()
		restarted := s.standby().behind(bridge)
		s.pump(2, 2, 3, 50)
		s.awaitTransfers(bridge, 2)
		bridge.stop()
		s.pump(3, 2, 3, 50)
		s.awaitTransfers(restarted, 3)
		restarted.stop()
		wantTakeovers(t, 2, standby, restarted)
		s.wantQueue("proposal")
		expectLedger(t, s.audit(nil), strings.Repeat("transfer | T2 -50, T3 +50\n", 3))
	})
}
