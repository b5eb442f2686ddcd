package servers

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// singleBroker is the configuration of a lone broker that is its own controller.
var singleBroker = map[string]string{
	"process.roles":                  "broker,controller",
	"node.id":                        "1",
	"controller.listener.names":      "CONTROLLER",
	"inter.broker.listener.name":     "PLAINTEXT",
	"listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL",
	"auto.create.topics.enable":      "false",

	"offsets.topic.num.partitions":                     "1",
	"offsets.topic.replication.factor":                 "1",
	"transaction.state.log.num.partitions":             "1",
	"transaction.state.log.replication.factor":         "1",
	"transaction.state.log.min.isr":                    "1",
	"share.coordinator.state.topic.replication.factor": "1",
	"share.coordinator.state.topic.min.isr":            "1",

	"group.initial.rebalance.delay.ms":                            "0",
	"transaction.abort.timed.out.transaction.cleanup.interval.ms": "1000",
	"log.cleaner.dedupe.buffer.size":                              "16777216",
}

func (k *Kafka) configFile() string { return filepath.Join(k.folder, "server.properties") }

// configure picks the broker's ports and writes its configuration.
func (k *Kafka) configure(options KafkaOptions) error {
	ports, err := freePorts(5)
	if err != nil {
		return err
	}
	if options.Port != 0 {
		if err := checkFree(options.Port); err != nil {
			return fmt.Errorf("%w; stop what uses that port, or choose another", err)
		}
		ports[0] = options.Port
	}
	k.Addr = loopback(ports[0])
	k.controller = loopback(ports[1])
	listeners := "PLAINTEXT://" + k.Addr

	properties := maps.Clone(singleBroker)
	if options.Secure {
		if k.Security, err = newKafkaSecurity(k.folder, ports[2], ports[3], ports[4]); err != nil {
			return err
		}
		listeners += "," + k.Security.listeners()
		maps.Copy(properties, k.Security.properties())
	}
	properties["log.dirs"] = filepath.Join(k.folder, "data")
	properties["controller.quorum.voters"] = "1@" + k.controller
	properties["advertised.listeners"] = listeners
	properties["listeners"] = listeners + ",CONTROLLER://" + k.controller
	maps.Copy(properties, options.Properties)

	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		fmt.Fprintf(&text, "%s=%s\n", name, strings.ReplaceAll(properties[name], `\`, `\\`))
	}
	return os.WriteFile(k.configFile(), []byte(text.String()), 0o600)
}

func freePorts(count int) ([]int, error) {
	var ports []int
	for len(ports) < count {
		port, err := freePort()
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	return ports, nil
}
