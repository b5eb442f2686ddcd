package kafka_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/internal/sinktest"
)

func TestTopicsAreCreatedToKeep(t *testing.T) {
	t.Parallel()
	config := onShared(t)
	log, adm := open(t, config), admin(t, config)
	sinktest.Expect(t, log, ledger.Head{})
	if len(settingsOf(t, adm, config.Topic))+len(settingsOf(t, adm, config.Topic+".state")) > 0 {
		t.Fatal("reading created a topic")
	}
	create(t, adm, config.Topic+".inbox", 1) // As if an earlier start had been cut short.
	sinktest.Acquire(t, log, "first")
	for suffix, want := range map[string]string{
		"":       "cleanup.policy=delete retention.ms=-1 retention.bytes=-1 flush.messages=1",
		".state": "cleanup.policy=compact segment.bytes=1048576 delete.retention.ms=3600000 flush.messages=1",
	} {
		got := settingsOf(t, adm, config.Topic+suffix)
		for setting := range strings.FieldsSeq(want) {
			if name, value, _ := strings.Cut(setting, "="); got[name] != value {
				t.Errorf("T%s has %s=%s, want %s", suffix, name, got[name], value)
			}
		}
	}
	config = onShared(t)
	config.ReplicationFactor = 3
	sinktest.Refused(t, acquireError(t, config), "replication factor")
}

func TestSettingsThatLoseRecordsAreRefused(t *testing.T) {
	t.Parallel()
	config, chain := filled(t)
	w, adm := sinktest.Acquire(t, open(t, config), "running"), admin(t, config)
	for _, c := range []struct{ suffix, wrong, fix string }{
		{"", "cleanup.policy=compact", "cleanup.policy=delete"},
		{"", "retention.ms=604800000", "retention.ms=-1"},
		{"", "retention.bytes=1000000000", "retention.bytes=-1"},
		{"", "unclean.leader.election.enable=true", "unclean.leader.election.enable=false"},
		{".state", "cleanup.policy=compact,delete", "cleanup.policy=compact"},
		{".state", "delete.retention.ms=1000", "delete.retention.ms=3600000"},
		{".inbox", "retention.ms=604800000", "retention.ms=-1"},
	} {
		set(t, adm, config.Topic+c.suffix, c.wrong)
		sinktest.Refused(t, acquireError(t, config), "topic "+config.Topic+c.suffix+" ", "set "+c.fix)
		set(t, adm, config.Topic+c.suffix, c.fix)
	}
	sinktest.Commit(t, w, chain.Next(t, 1)) // None of that has displaced it.
	must(t, acquireError(t, config))

	config = onShared(t)
	create(t, adm, config.Topic, 3)
	sinktest.Refused(t, acquireError(t, config), "3 partitions")
}

func TestDeletedTopicIsNotCreatedAgain(t *testing.T) {
	t.Parallel()
	for _, suffix := range []string{"", ".state", ".inbox"} {
		config, _ := filled(t)
		adm := admin(t, config)
		remove(t, adm, config.Topic+suffix)
		sinktest.Refused(t, acquireError(t, config), config.Topic+suffix+" is gone")
		if len(settingsOf(t, adm, config.Topic+suffix)) > 0 {
			t.Errorf("T%s was created again", suffix)
		}
	}
}

func TestReplacedLedgerTopicIsNoticed(t *testing.T) {
	t.Parallel()
	config, chain := filled(t)
	w, adm := sinktest.Acquire(t, open(t, config), "running"), admin(t, config)
	remove(t, adm, config.Topic)
	create(t, adm, config.Topic, 1)
	sinktest.Refused(t, acquireError(t, config), "holds no events, and its state says 3")
	if err := sinktest.TryCommit(t.Context(), w, chain.Next(t, 1)); err == nil {
		t.Error("a commit to the new topic was acknowledged")
	}
}

func TestReplacedInboxLosesNoNewRequest(t *testing.T) {
	t.Parallel()
	config := onShared(t)
	log, adm := open(t, config), admin(t, config)
	must(t, log.Submit(t.Context(), sink.Request{Key: "old"}))
	w := sinktest.Acquire(t, log, "first")
	sinktest.ExpectRequests(t, w, "old=")
	sinktest.Commit(t, w, sink.Batch{Outcomes: []sink.Outcome{{Key: "old"}}})

	remove(t, adm, config.Topic+".inbox")
	create(t, adm, config.Topic+".inbox", 1)
	must(t, log.Submit(t.Context(), sink.Request{Key: "new"}))
	must(t, log.Submit(t.Context(), sink.Request{Key: "old"}))
	plant(t, config, ".inbox", nil, []byte("no key"))
	sinktest.ExpectRequests(t, sinktest.Acquire(t, log, "second"), "new=", config.Topic+".inbox@2=")
}

func TestLostBeginningIsRefused(t *testing.T) {
	t.Parallel()
	config, _ := filled(t)
	adm := admin(t, config)
	truncate(t, adm, config.Topic, 1)
	sinktest.Refused(t, acquireError(t, config), "lost its beginning", "offset 1")
	sinktest.Refused(t, readError(t, config), "no longer holds offset 0")

	config, _ = filled(t)
	set(t, adm, config.Topic+".state", "cleanup.policy=delete")
	truncate(t, adm, config.Topic+".state", 4)
	set(t, adm, config.Topic+".state", "cleanup.policy=compact")
	sinktest.Refused(t, acquireError(t, config), ".state has lost its beginning")
	sinktest.Refused(t, stateError(t, config), ".state has lost its beginning")
}

func TestForeignRecordsAmongTheEventsArePassedOver(t *testing.T) {
	t.Parallel()
	config, chain := filled(t)
	forged := chain
	for _, value := range [][]byte{forged.Next(t, 1).Records[0].Data(), []byte("hello"), nil, {0, 0, 0, 0, 1, 2}} {
		plant(t, config, "", nil, value)
	}
	log := open(t, config)
	sinktest.Commit(t, sinktest.Acquire(t, log, "next"), chain.Next(t, 2))
	sinktest.Expect(t, log, chain.Head)

	// A reading that begins at the forged event has not seen the writer's before it.
	var events, foreign []int64
	must(t, log.Sift(t.Context(), 4, false, func(stored sink.Stored) error {
		events = append(events, stored.Offset)
		return nil
	}, func(offset int64) { foreign = append(foreign, offset) }))
	if !slices.Equal(events, []int64{8, 9}) || !slices.Equal(foreign, []int64{4, 5, 6, 7}) {
		t.Errorf("the events are at %v, and the foreign records at %v", events, foreign)
	}
}

func TestForeignRecordsAreReported(t *testing.T) {
	t.Parallel()
	config, chain := filled(t)
	stranger := outsider(t, config, kgo.TransactionalID(config.Topic+".stranger"))
	must(t, stranger.BeginTransaction())
	must(t, stranger.ProduceSync(t.Context(), &kgo.Record{Topic: config.Topic, Value: chain.Next(t, 1).Records[0].Data()}).FirstErr())
	servertest.EndTransaction(t, stranger, config.Topic, kgo.TryCommit)
	sinktest.Refused(t, acquireError(t, config), "offset 4", "other than event 3", "cellar backup")

	config, _ = filled(t)
	plant(t, config, ".state", []byte("stray"), []byte("hello"))
	foreign := ""
	_, err := open(t, config).State(t.Context(), func(entry sink.Entry) error {
		if entry.Key == sink.ForeignPrefix+"stray" {
			foreign = string(entry.Value)
		}
		return nil
	})
	if err != nil || foreign != "hello" {
		t.Errorf("the stray record is given as %q, with %v", foreign, err)
	}

	plant(t, config, ".state", []byte("status"), []byte(`{"head": [], "format": 2}`))
	sinktest.Refused(t, stateError(t, config), "format version 2", "upgrade")
	sinktest.Refused(t, acquireError(t, config), "format version 2", "upgrade")
	sinktest.Refused(t, open(t, config).Recover(t.Context()), "format version 2", "upgrade")
}

func TestForeignTransactionHidesNoCommit(t *testing.T) {
	t.Parallel()
	config, _ := filled(t)
	stranger := outsider(t, config, kgo.TransactionalID(config.Topic+".stranger"))
	must(t, stranger.BeginTransaction())
	must(t, stranger.ProduceSync(t.Context(), &kgo.Record{Topic: config.Topic, Value: []byte("hello")}).FirstErr())
	sinktest.Unavailable(t, acquireError(t, config), "transaction is open at offset 4")
	servertest.EndTransaction(t, stranger, config.Topic, kgo.TryAbort)
	must(t, acquireError(t, config))
}

func TestOverdueCommitIsNotATakeover(t *testing.T) {
	t.Parallel()
	config, chain := filled(t)
	log := open(t, config)
	log.SetTransactionTimeout(3 * time.Second)
	w, fork := sinktest.Acquire(t, log, "paused"), chain
	must(t, w.Append(t.Context(), fork.Overflow(t)))
	adm := admin(t, config)
	eventually(t, "the broker aborts the transaction", func() bool {
		described, err := adm.DescribeTransactions(t.Context(), config.Topic+".writer")
		must(t, err)
		return described[config.Topic+".writer"].State == "CompleteAbort"
	})
	sinktest.Unavailable(t, w.Commit(t.Context()), "open for more than 3s")
	sinktest.Expect(t, log, chain.Head)
}
