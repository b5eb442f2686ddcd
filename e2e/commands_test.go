package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/ledger"
)

func TestDryRunLeavesNothingBehind(t *testing.T) {
	on(t, bothKinds(), func(t *testing.T, s *site) {
		rehearse := func() []ledger.Event {
			before := s.traces()
			events := decodeLines[ledger.Event](t, s.cellar("run", "--dry-run", "--json"))
			if diff := cmp.Diff(before, s.traces()); diff != "" {
				t.Errorf("a dry run left traces (-before +after):\n%s", diff)
			}
			return events
		}

		opening := rehearse()
		s.catchUp()
		s.pump(1, 1, 3, 500)
		s.app("UPDATE tanks SET litres = 2990 WHERE code = 'T2'")
		backlog := rehearse()
		s.catchUp()

		events := s.audit(nil)
		expectLedger(t, events, `
			transfer | T1 -500, T3 +500
			adjust   | T2 -10, variance +10`)
		if diff := cmp.Diff(outline(append(opening, backlog...)), outline(events)); diff != "" {
			t.Errorf("the dry runs foretold another ledger (-dry +real):\n%s", diff)
		}
	})
}

func outline(events []ledger.Event) (lines []string) {
	for _, e := range events {
		lines = append(lines, fmt.Sprintf("%d %s %s %s", e.Seq, e.Kind, netOf(e), e.Reason))
	}
	return lines
}

// traces lists what cellar has left in the site's folder, its broker and its source.
func (s *site) traces() map[string]string {
	traces := map[string]string{}
	must(s.t, filepath.WalkDir(s.folder, func(path string, entry fs.DirEntry, err error) error {
		traces[path] = "a folder"
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		traces[path] = string(data)
		return err
	}))
	if s.broker != "" {
		maps.Copy(traces, s.topicEnds())
	}
	if s.onPostgres() {
		var made string
		must(s.t, s.db.DB.QueryRowContext(s.t.Context(), `SELECT concat(
			(SELECT string_agg(slot_name || ' at ' || confirmed_flush_lsn, ', ') FROM pg_replication_slots WHERE database = current_database()),
			(SELECT string_agg(pubname, ', ') FROM pg_publication))`).Scan(&made))
		traces["source"] = made
	}
	return traces
}

func (s *site) topicEnds() map[string]string {
	client, err := kgo.NewClient(kgo.SeedBrokers(s.broker))
	must(s.t, err)
	defer client.Close()
	admin := kadm.NewClient(client)
	topics, err := admin.ListTopics(s.t.Context())
	must(s.t, err)
	ends := map[string]string{}
	for topic := range topics {
		if strings.HasPrefix(topic, s.topic) {
			offsets, err := admin.ListEndOffsets(s.t.Context(), topic)
			must(s.t, err)
			ends[topic] = fmt.Sprint(offsets[topic][0].Offset)
		}
	}
	return ends
}

func TestEventsFromAndFollow(t *testing.T) {
	on(t, bothLogs, func(t *testing.T, s *site) {
		fromNothing := s.start("events", "--json", "--follow").await("no events yet")
		bridge := s.bridge()
		s.pump(1, 1, 3, 10)
		s.awaitTransfers(bridge, 1)

		from := len(s.events())
		fromLast := s.start("events", "--json", "--follow", "--from", fmt.Sprint(from))
		for id := 2; id <= 4; id++ {
			fromLast.until("it prints each job", func() bool { return strings.Count(fromLast.stdout.String(), "\n") == id-1 })
			s.pump(id, 1, 3, 10*id)
		}
		s.awaitTransfers(bridge, 4)

		all := s.cellar("events", "--json")
		tail := strings.Join(strings.SplitAfter(all, "\n")[from-1:], "")
		if got := s.cellar("events", "--json", "--from", fmt.Sprint(from)); got != tail {
			t.Errorf("--from %d gives\n%swant\n%s", from, got, tail)
		}
		for follower, want := range map[*process]string{fromNothing: all, fromLast: tail} {
			follower.until("it has printed all", func() bool { return len(follower.stdout.String()) >= len(want) })
			if got := follower.signal(syscall.SIGINT).exits(0).stdout.String(); got != want {
				t.Errorf("%s printed\n%swant\n%s", follower, got, want)
			}
		}
		s.start("events", "--from", "1000").exits(0).says(fmt.Sprint("ends at event ", from+3))
	})
}
