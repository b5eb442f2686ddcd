package kafka_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/cellarledger/cellarledger/internal/base/broker"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/sink/internal/sinktest"
)

func TestKcatSeesEachEventOnce(t *testing.T) {
	t.Parallel()
	kcat, config := servertest.Program(t, "kcat"), onShared(t)
	var chain sinktest.Chain
	first, dead := chain.Next(t, 100), sinktest.Acquire(t, open(t, config), "dead")
	sinktest.Commit(t, dead, first)
	fork := chain
	must(t, dead.Append(t.Context(), fork.Overflow(t)))
	second := chain.Next(t, 1)
	sinktest.Commit(t, sinktest.Acquire(t, open(t, config), "next"), second)

	var want []byte
	for _, r := range append(first.Records, second.Records...) {
		want = fmt.Appendf(want, "%s %d %s\n", r.ID(), r.Head().RecordedTime.UnixMilli(), r.Data())
	}
	read := func(isolation string) []byte {
		out, err := exec.CommandContext(t.Context(), kcat, "-C", "-b", config.Brokers[0], "-t", config.Topic, "-e", "-q",
			"-X", "check.crcs=true", "-X", "isolation.level="+isolation, "-f", `%k %T %s\n`).Output()
		must(t, err)
		return out
	}
	if diff := cmp.Diff(want, read("read_committed")); diff != "" {
		t.Errorf("kcat (-want +got):\n%.2000s", diff)
	}
	if len(read("read_uncommitted")) <= len(want) {
		t.Error("the topic holds no aborted records, so the test shows nothing")
	}
}

func TestRegistryFraming(t *testing.T) {
	t.Parallel()
	registry := srfake.New(srfake.WithAuth("Basic " + base64.StdEncoding.EncodeToString([]byte("bridge:cork"))))
	t.Cleanup(registry.Close)
	registry.SeedSchema("other-value", 1, 41, sr.Schema{Schema: `"string"`})
	plain, chain := filled(t)
	config := plain
	config.Registry = broker.Registry{URL: registry.URL(), Username: "bridge", Password: "cork"}

	framed := chain.Next(t, 2)
	sinktest.Commit(t, sinktest.Acquire(t, open(t, config), "with registry"), framed)
	sinktest.Commit(t, sinktest.Acquire(t, open(t, plain), "without"), chain.Next(t, 1))
	sinktest.Expect(t, open(t, plain), chain.Head)

	schema, registered := registry.GetSchema(config.Topic+"-value", 1)
	if !registered {
		t.Fatal("the schema was not registered")
	}
	consumer := outsider(t, config, kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{config.Topic: {0: kgo.NewOffset().At(4)}}))
	fetches := consumer.PollRecords(t.Context(), 1)
	must(t, fetches.Err())
	got, single := fetches.Records()[0], framed.Records[0].Data()
	if want := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(schema.ID)), single[10:]...); !bytes.Equal(got.Value, want) {
		t.Errorf("the value is %x, want %x", got.Value, want)
	}
	if diff := cmp.Diff([]kgo.RecordHeader{{Key: "avro.fingerprint", Value: fmt.Appendf(nil, "%x", single[2:10])}}, got.Headers); diff != "" {
		t.Errorf("headers (-want +got):\n%s", diff)
	}

	config.Registry = broker.Registry{URL: registry.URL(), Username: "bridge", Password: "screwcap"}
	err := acquireError(t, config)
	sinktest.Refused(t, err, registry.URL(), "password")
	keepsSecret(t, err, "screwcap")
}

func TestRegistryTrouble(t *testing.T) {
	t.Parallel()
	config := onShared(t)
	against := func(start func(http.Handler) *httptest.Server, status int) error {
		server := start(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		defer server.Close()
		config.Registry.URL = server.URL
		return acquireError(t, config)
	}
	sinktest.Refused(t, against(httptest.NewServer, http.StatusConflict), "incompatible", config.Topic+"-value")
	sinktest.Refused(t, against(httptest.NewServer, http.StatusNotFound), "check its URL")
	sinktest.Refused(t, against(httptest.NewTLSServer, http.StatusOK), "certificate")
	sinktest.Unavailable(t, against(httptest.NewServer, http.StatusServiceUnavailable), "503")
	sinktest.Unavailable(t, acquireError(t, config), config.Registry.URL) // It has closed by now.
}
