package servers

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// everyBroker is the configuration of a broker that is a controller too.
var everyBroker = map[string]string{
	"process.roles":                  "broker,controller",
	"controller.listener.names":      "CONTROLLER",
	"inter.broker.listener.name":     "PLAINTEXT",
	"listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,PROXIED:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL",
	"auto.create.topics.enable":      "false",

	"offsets.topic.num.partitions":                     "1",
	"transaction.state.log.num.partitions":             "1",
	"share.coordinator.state.topic.replication.factor": "1",
	"share.coordinator.state.topic.min.isr":            "1",

	"group.initial.rebalance.delay.ms":                            "0",
	"transaction.abort.timed.out.transaction.cleanup.interval.ms": "1000",
	"log.cleaner.dedupe.buffer.size":                              "16777216",
}

func (k *Kafka) configFile() string { return filepath.Join(k.folder, "server.properties") }

// ports are those of one broker.
type ports struct{ plain, controller, proxy, behindProxy, tls, sasl, saslTLS int }

// configureCluster picks the brokers' ports and writes their configurations.
func configureCluster(brokers []*Kafka, options KafkaOptions) error {
	free, err := freePorts(7 * len(brokers))
	if err != nil {
		return err
	}
	if options.Port != 0 {
		if err := checkFree(options.Port); err != nil {
			return fmt.Errorf("%w; stop what uses that port, or choose another", err)
		}
		free[0] = options.Port
	}
	var all []ports
	var voters []string
	for p := range slices.Chunk(free, 7) {
		all = append(all, ports{p[0], p[1], p[2], p[3], p[4], p[5], p[6]})
		voters = append(voters, fmt.Sprintf("%d@%s", len(all), loopback(p[1])))
	}
	replicas := min(3, len(brokers))
	for i, k := range brokers {
		properties := maps.Clone(everyBroker)
		properties["node.id"] = strconv.Itoa(i + 1)
		properties["controller.quorum.voters"] = strings.Join(voters, ",")
		properties["offsets.topic.replication.factor"] = strconv.Itoa(replicas)
		properties["transaction.state.log.replication.factor"] = strconv.Itoa(replicas)
		properties["transaction.state.log.min.isr"] = strconv.Itoa(replicas/2 + 1)
		if err := k.configure(properties, all[i], options); err != nil {
			return err
		}
	}
	return nil
}

func (k *Kafka) configure(properties map[string]string, p ports, options KafkaOptions) (err error) {
	k.Addr = loopback(p.plain)
	listeners := "PLAINTEXT://" + k.Addr
	if options.Secure {
		if k.Security, err = newKafkaSecurity(k.folder, p.tls, p.sasl, p.saslTLS); err != nil {
			return err
		}
		listeners += "," + k.Security.listeners()
		maps.Copy(properties, k.Security.properties())
	}
	properties["log.dirs"] = filepath.Join(k.folder, "data")
	properties["advertised.listeners"] = listeners
	properties["listeners"] = listeners + ",CONTROLLER://" + loopback(p.controller)
	if options.Proxied {
		k.Proxy, k.BehindProxy = loopback(p.proxy), loopback(p.behindProxy)
		properties["advertised.listeners"] += ",PROXIED://" + k.Proxy
		properties["listeners"] += ",PROXIED://" + k.BehindProxy
	}
	maps.Copy(properties, options.Properties)

	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		fmt.Fprintf(&text, "%s=%s\n", name, strings.ReplaceAll(properties[name], `\`, `\\`))
	}
	return os.WriteFile(k.configFile(), []byte(text.String()), 0o600)
}

// FreeAddress returns a host:port on loopback that stays free while its listener is stopped.
func FreeAddress() (string, error) {
	port, err := freePort()
	return loopback(port), err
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
