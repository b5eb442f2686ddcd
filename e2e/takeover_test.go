//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestPausedWriterCannotAppendAfterTakeover(t *testing.T) {
	on(t, bothKinds(), func(t *testing.T, s *site) {
		crew := s.startCrew(0)
		first := s.bridge()
		crew.untidy.Store(true)
		crew.await(20)

		// The first sleeps with changes waiting on its connection, which the second then books.
		s.pause(first)
		crew.await(20)
		second := s.bridge()
		crew.await(20)

		first.signal(syscall.SIGCONT).exits(1).says("another writer has taken over", fmt.Sprint("pid ", second.cmd.Process.Pid))
		if strings.Contains(first.stderr.String(), "resync") {
			t.Errorf("the displaced writer suspects a gap:\n%s", &first.stderr)
		}
		crew.await(20)
		crew.settle(second)
	})
}

func TestPausedWriterTakesTheLogBackFromACommand(t *testing.T) {
	on(t, bothLogs, func(_ *testing.T, s *site) {
		bridge := s.bridge()
		s.pause(bridge)
		s.ask("propose --kind sample --from T1 --litres 1 --reason lab")
		s.pump(1, 2, 3, 50)
		s.awaitTransfers(bridge.signal(syscall.SIGCONT), 1)
		bridge.stop()
		if s.broker == "" { // On Kafka it may first find that a request has timed out.
			bridge.says("taking the log back")
		}
		s.wantQueue("proposal")
	})
}

// A process that dies as it takes over leaves no more than this, and so does one whose request arrives after it gave up.
func TestBridgeOutlastsATakeoverThatNeverEnds(t *testing.T) {
	on(t, []setup{{postgres, kafka}}, func(t *testing.T, s *site) {
		bridge := s.bridge()
		other, err := kgo.NewClient(kgo.SeedBrokers(s.broker), kgo.TransactionalID(s.topic+".writer"))
		must(t, err)
		defer other.Close()
		_, _, err = other.ProducerID(t.Context())
		must(t, err)

		s.pump(1, 1, 3, 10)
		s.awaitTransfers(bridge.await("the log is back"), 1)
		bridge.stop()
		expectLedger(t, s.audit(nil), "transfer | T1 -10, T3 +10")
	})
}

// pause stops a bridge, at a moment when it does not hold the embedded log's
// write lock. With that, it would rightly keep every other writer out.
func (s *site) pause(p *process) {
	s.t.Helper()
	eventually(s.t, "a moment between commits", func() bool {
		p.signal(syscall.SIGSTOP)
		_, err := syscall.Wait4(p.cmd.Process.Pid, nil, syscall.WUNTRACED, nil)
		must(s.t, err)
		if s.broker != "" {
			return true
		}
		file := s.openLedgerFile()
		defer file.Close()
		if _, err = file.Exec("BEGIN IMMEDIATE; ROLLBACK"); err != nil {
			p.signal(syscall.SIGCONT)
		}
		return err == nil
	})
}
