package e2e

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

var record = flag.String("record", "", "store a ledger of each log in testdata/stored, under this `name`")

// storedSetups have each log's format and each source's memory at least once.
var storedSetups = []setup{{postgres, embedded}, {postgres, kafka}, {mariadb, embedded}, {mysql, embedded}}

// storedDay leaves an event, a finding and an open window behind.
func (s *site) storedDay() {
	s.app("INSERT INTO jobs (id, task, from_tank, litres) VALUES (9, 'STIR', 2, 1)")
	s.app("UPDATE tanks SET litres = 4940, note = 'leak' WHERE id = 1")
	s.pump(1, 2, 4, 50)
}

// TestStoredLedgersOpenWhole opens what earlier programs wrote, and carries on
// with it. Their databases are gone, so the way on is a resync with a like one.
func TestStoredLedgersOpenWhole(t *testing.T) {
	t.Parallel()
	for _, setup := range storedSetups {
		if *record != "" {
			setup.storedSite(t).store(setup.storedAs(*record))
		}
		folders, _ := filepath.Glob(setup.storedAs("*"))
		if len(folders) == 0 {
			t.Fatalf("no ledger is stored for %s", setup)
		}
		for _, folder := range folders {
			t.Run(filepath.Base(folder), func(t *testing.T) {
				s := setup.storedSite(t)
				s.restore(folder)
				s.cellar("verify")
				s.start("review").exits(0).says("STIR")
				expectLedger(t, s.events(), "transfer | T2 -50, T4 +50\nsample | B-18 -2, lab +2")
				if r := s.ask("approve --all --kind proposal"); r.Last != r.First || r.First == 0 {
					t.Errorf("approving the stored proposal gave %+v", r)
				}

				s.storedDay()
				s.start("run", "--once").exits(1).says("cellar resync")
				s.cellar("resync")
				s.app(transaction(job{id: 1, from: 2, to: 4, litres: 50}.void()))
				s.app("UPDATE tanks SET litres = 198 WHERE id = 18; UPDATE tanks SET litres = 209 WHERE id = 19")
				s.catchUp()
				expectLedger(t, s.audit(nil), `
					transfer | T2 -50, T4 +50
					sample   | B-18 -2, lab +2
					sample   | B-19 -1, lab +1
					adjust   | T1 -60, variance +60 | reason=leak
					reversal | T2 +50, T4 -50`)
			})
		}
	}
}

func (s setup) storedAs(name string) string {
	return filepath.Join("testdata", "stored", name+"-"+s.engine.Name+"-"+s.log)
}

func (s setup) storedSite(t *testing.T) *site {
	site := s.newSite(t, "tanks")
	site.configure("site: stored-" + s.log)
	return site
}

// storedRecord is a Kafka record in a file.
type storedRecord struct {
	Key   string `json:"key"`
	Value []byte `json:"value"`
}

// storedTopics are the files of a Kafka log, by the ending of the topic's name.
var storedTopics = map[string]string{"": "events.json", ".state": "state.json"}

func (s *site) store(folder string) {
	s.configure("pairing: {window: 1h}")
	bridge := s.bridge()
	s.storedDay()
	s.awaitTransfers(bridge, 1)
	s.byHand("--kind sample --from B-18 --litres 2")
	s.ask("propose --kind sample --from B-19 --litres 1 --reason lab --by jonas")
	bridge.stop()
	s.cellar("detach")

	must(s.t, os.MkdirAll(filepath.Dir(folder), 0o750))
	must(s.t, os.Mkdir(folder, 0o750)) // What was stored once is never replaced.
	if s.broker == "" {
		s.copyLedgerFile(folder)
		return
	}
	for ending, name := range storedTopics {
		var stored []storedRecord
		for _, r := range s.readTopic(s.topic + ending) {
			stored = append(stored, storedRecord{string(r.Key), r.Value})
		}
		data, err := json.MarshalIndent(stored, "", " ")
		must(s.t, err)
		must(s.t, os.WriteFile(filepath.Join(folder, name), data, 0o600))
	}
}

func (s *site) copyLedgerFile(folder string) {
	file := s.openLedgerFile()
	defer file.Close()
	_, err := file.Exec("VACUUM INTO ?", filepath.Join(folder, "ledger.db"))
	must(s.t, err)
}

func (s *site) restore(folder string) {
	if s.broker == "" {
		must(s.t, os.CopyFS(s.dataDir(), os.DirFS(folder)))
		return
	}
	for ending, name := range storedTopics {
		data, err := os.ReadFile(filepath.Join(folder, name))
		must(s.t, err)
		var stored []storedRecord
		must(s.t, json.Unmarshal(data, &stored))
		var records []*kgo.Record
		for _, r := range stored {
			records = append(records, &kgo.Record{Key: []byte(r.Key), Value: r.Value})
		}
		s.writeTopic(s.topic+ending, records)
	}
	s.writeTopic(s.topic+".inbox", nil)
}
