package kafka_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/internal/sinktest"
	"github.com/cellarledger/cellarledger/sink/kafka"
)

// filled returns a ledger with three events at offsets 0 to 2, and no writer.
func filled(t *testing.T) (config kafka.Config, chain sinktest.Chain) {
	t.Helper()
	config = onShared(t)
	w := sinktest.Acquire(t, open(t, config), "first")
	sinktest.Commit(t, w, chain.Next(t, 3), sinktest.Put("position", "3"))
	must(t, w.Close(t.Context()))
	return config, chain
}

// eventually waits for what a broker does in its own time.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for began := time.Now(); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// settingsOf returns nothing for a topic that the broker does not know.
func settingsOf(t *testing.T, adm *kadm.Client, topic string) map[string]string {
	t.Helper()
	described, err := adm.DescribeTopicConfigs(t.Context(), topic)
	must(t, err)
	settings := map[string]string{}
	for _, config := range described[0].Configs {
		settings[config.Key] = config.MaybeValue()
	}
	return settings
}

func set(t *testing.T, adm *kadm.Client, topic, setting string) {
	t.Helper()
	name, value, _ := strings.Cut(setting, "=")
	altered, err := adm.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: name, Value: &value}}, topic)
	must(t, err)
	must(t, altered[0].Err)
	eventually(t, setting, func() bool { return settingsOf(t, adm, topic)[name] == value })
}

func remove(t *testing.T, adm *kadm.Client, topic string) {
	t.Helper()
	_, err := adm.DeleteTopic(t.Context(), topic)
	must(t, err)
	eventually(t, topic+" is gone", func() bool { return len(settingsOf(t, adm, topic)) == 0 })
}

func create(t *testing.T, adm *kadm.Client, topic string, partitions int32) {
	t.Helper()
	_, err := adm.CreateTopic(t.Context(), partitions, 1, map[string]*string{"retention.ms": new("-1")}, topic)
	must(t, err)
	eventually(t, topic+" exists", func() bool { return len(settingsOf(t, adm, topic)) > 0 })
}

func truncate(t *testing.T, adm *kadm.Client, topic string, before int64) {
	t.Helper()
	deleted, err := adm.DeleteRecords(t.Context(), kadm.OffsetsList{{Topic: topic, At: before}}.Offsets())
	must(t, errors.Join(err, deleted.Error()))
}

func plant(t *testing.T, config kafka.Config, suffix string, key, value []byte) {
	t.Helper()
	must(t, outsider(t, config).ProduceSync(t.Context(), &kgo.Record{Topic: config.Topic + suffix, Key: key, Value: value}).FirstErr())
}

func readError(t *testing.T, config kafka.Config) error {
	return open(t, config).Read(t.Context(), 0, false, func(sink.Stored) error { return nil })
}

func stateError(t *testing.T, config kafka.Config) error {
	_, err := open(t, config).State(t.Context(), func(sink.Entry) error { return nil })
	return err
}
