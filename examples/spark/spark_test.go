package spark_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/cellarledger/cellarledger/internal/base/broker"
	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/kafka"
)

const packages = "org.apache.spark:spark-sql-kafka-0-10_2.13:4.3.0,org.apache.spark:spark-avro_2.13:4.3.0"

// ivySettings leave Maven Central as the only place where Spark looks for packages.
const ivySettings = `<ivysettings><settings defaultResolver="central"/>
<resolvers><ibiblio name="central" m2compatible="true"/></resolvers></ivysettings>`

func TestGroupBalances(t *testing.T) {
	if os.Getenv("CELLAR_TEST_SPARK") == "" {
		t.Skip("it downloads Spark: run `make spark`")
	}
	server, registry := servertest.PrivateKafka(t, servers.KafkaOptions{}).Addr, srfake.New()
	defer registry.Close()
	asOf := ledgertest.Start.AddDate(0, 2, 0)

	// The sites have the same vessel ids, and a framing each.
	sums := map[string]ledger.Volume{}
	var last ledger.Record
	for i, site := range []string{"hillside", "seashore"} {
		config := kafka.Config{Brokers: []string{server}, Topic: site, Registry: broker.Registry{URL: []string{"", registry.URL()}[i]}}
		events := ledgertest.New(t, ledgertest.Small(uint64(i))).Events
		last = publish(t, config, site, events)
		for _, e := range events {
			for _, p := range e.Postings {
				if p.Account == ledger.AccountVessel && !e.EventTime.After(asOf) {
					sums[site+" "+p.VesselID] += p.Volume
					sums[site+" all"] += p.Volume
					sums["all all"] += p.Volume
				}
			}
		}
	}

	out, said, err := submit(t, server, "hillside", "seashore", "--as-of", asOf.Format(time.RFC3339))
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, out, said)
	}
	t.Log("\n" + out)
	got := map[string]ledger.Volume{}
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) == 3 {
			got[fields[0]+" "+fields[1]], err = ledger.ParseLitres(fields[2])
			must(t, err)
		}
	}
	if diff := cmp.Diff(sums, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	intruder, err := kgo.NewClient(kgo.SeedBrokers(server))
	must(t, err)
	defer intruder.Close()
	must(t, intruder.ProduceSync(t.Context(), &kgo.Record{Topic: "seashore", Value: last.Data()}).FirstErr())
	if out, said, err := submit(t, server, "hillside", "seashore"); err == nil || !strings.Contains(out+said, "chain of seashore is broken") {
		t.Errorf("with an event repeated: %v\n%s\n%s", err, out, said)
	}
}

// publish books events as those of a site, after an attempt that is aborted.
func publish(t *testing.T, config kafka.Config, site string, events []ledger.Event) (last ledger.Record) {
	var head ledger.Head
	var batch sink.Batch
	for i := range events {
		events[i].Site = site
		record, err := head.Append(&events[i], events[i].RecordedTime, past(events))
		must(t, err)
		batch.Records, last = append(batch.Records, record), record
	}
	log, err := kafka.Open(config)
	must(t, err)
	defer log.Close()
	for _, commit := range []bool{false, true} {
		writer, err := log.Acquire(t.Context(), sink.Claim{Writer: "test"})
		must(t, err)
		must(t, writer.Append(t.Context(), batch))
		if commit {
			must(t, writer.Commit(t.Context()))
		}
		must(t, writer.Close(t.Context()))
	}
	return last
}

type past []ledger.Event

func (p past) Event(seq int64) (ledger.Event, int64, error) { return p[seq-1], 0, nil }

func submit(t *testing.T, args ...string) (stdout, stderr string, err error) {
	python := servertest.Python(t, "requirements.txt")
	settings := filepath.Join(t.TempDir(), "ivysettings.xml")
	must(t, os.WriteFile(settings, []byte(ivySettings), 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(filepath.Dir(python), "spark-submit"), append([]string{
		"--master", "local[2]", "--packages", packages, "--conf", "spark.jars.ivy=" + filepath.Join(servers.CacheDir(), "ivy"),
		"--conf", "spark.jars.ivySettings=" + settings, "--conf", "spark.ui.enabled=false",
		"--conf", "spark.sql.shuffle.partitions=2", "group_balances.py",
	}, args...)...)
	cmd.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=localhost", "AWS_EC2_METADATA_DISABLED=true",
		"PYSPARK_PYTHON="+python, "PYSPARK_DRIVER_PYTHON="+python)
	var out, said bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &said
	err = cmd.Run()
	return out.String(), said.String(), err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
