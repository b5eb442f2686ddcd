package e2e

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

func TestDataDirectoryMayBeDeletedOnKafka(t *testing.T) {
	on(t, []setup{{postgres, kafka}}, func(t *testing.T, s *site) {
		s.catchUp()
		s.pump(1, 1, 3, 400)
		s.pump(2, 2, 4, 300)
		s.catchUp()
		before := s.audit(nil)

		must(t, os.RemoveAll(s.dataDir()))
		s.app(transaction(job{id: 1, from: 1, to: 3, litres: 400}.void()))
		s.catchUp()
		must(t, os.RemoveAll(s.dataDir()))

		after := s.audit(nil)
		expectLedger(t, after, `
			transfer | T1 -400, T3 +400
			transfer | T2 -300, T4 +300
			reversal | T1 +400, T3 -400 | reverses=transfer`)
		if diff := cmp.Diff(before, after[:min(len(before), len(after))]); diff != "" {
			t.Errorf("earlier events have changed (-before +after):\n%s", diff)
		}
	})
}

func TestKcatSeesEachEventOnce(t *testing.T) {
	on(t, []setup{{postgres, kafka}}, func(t *testing.T, s *site) {
		kcat := servertest.Program(t, "kcat")
		crew := s.startCrew(0)
		for range 3 {
			bridge := s.bridge()
			crew.await(20)
			bridge.crash()
		}
		var ids []string
		for _, e := range crew.account() {
			ids = append(ids, e.ID)
		}

		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		keys, err := exec.CommandContext(ctx, kcat, "-C", "-e", "-q", "-b", s.broker, "-t", s.topic, "-f", `%k\n`).Output()
		must(t, err)
		if diff := cmp.Diff(ids, strings.Fields(string(keys))); diff != "" {
			t.Errorf("kcat sees other events (-cellar +kcat):\n%s", diff)
		}
	})
}

func TestBridgeWaitsForTheBroker(t *testing.T) {
	t.Parallel()
	s := newSite(t, servertest.Database(t, postgres), "tanks")
	broker := servertest.PrivateKafka(t, servers.KafkaOptions{})
	s.useKafka(broker.Addr, "cellar.ledger")
	crew := s.startCrew(0)
	bridge := s.bridge()
	crew.untidy.Store(true)
	crew.await(20)

	broker.Kill()
	bridge.await("waiting for the log")
	crew.await(20)
	must(t, broker.Start(t.Context()))
	bridge.await("the log is back")

	crew.await(20)
	crew.settle(bridge)
}

// The log answers readers all along, and still has the claim of the bridge that was killed.
func TestNewBridgeWaitsOutAStrangersTransaction(t *testing.T) {
	on(t, []setup{{postgres, kafka}}, func(t *testing.T, s *site) {
		killed := s.bridge()
		s.pump(1, 1, 3, 10)
		s.awaitTransfers(killed, 1)
		killed.crash()

		stranger, err := kgo.NewClient(kgo.SeedBrokers(s.broker), kgo.TransactionalID(s.topic+"-stranger"), kgo.TransactionTimeout(2*patience))
		must(t, err)
		defer stranger.Close()
		must(t, stranger.BeginTransaction())
		must(t, stranger.ProduceSync(t.Context(), &kgo.Record{Topic: s.topic, Value: []byte("meant for another topic")}).FirstErr())

		bridge := s.start("run").await("a transaction is open")
		s.pump(2, 1, 3, 20)
		time.Sleep(3 * time.Second) // for a few more attempts
		must(t, stranger.EndTransaction(t.Context(), kgo.TryAbort))
		bridge.await(following).stop()

		for _, line := range []string{"a transaction is open", "the log is back"} {
			if n := strings.Count(bridge.stderr.String(), line); n != 1 {
				t.Errorf("the bridge says %q %d times:\n%s", line, n, &bridge.stderr)
			}
		}
		s.catchUp()
		expectLedger(t, s.audit(nil), `
			transfer | T1 -10, T3 +10
			transfer | T1 -20, T3 +20`)
	})
}
