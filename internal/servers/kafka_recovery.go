package servers

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// recordCrash runs the controller alone and tells it that the broker is gone,
// as a cluster's separate controller would have found out by itself.
//
// Without this, Kafka 4.4.0 restarts as the leader that it was, and is fenced
// when its old session times out. If a commit was under way at the crash, the
// coordinator then takes the leaderless partition for deleted and skips the
// commit marker. Consumers that read committed records never get past it.
func (k *Kafka) recordCrash(ctx context.Context) error {
	cmd := k.command(ctx, quickJVM, "kafka.Kafka", k.configFile(),
		"--override", "process.roles=controller",
		"--override", "listeners=CONTROLLER://"+k.controller,
		"--override", "advertised.listeners=CONTROLLER://"+k.controller)
	controller, err := launch(ctx, cmd, kafkaSignals, k.LogFile, k.unregisterBroker)
	controller.kill()
	return err
}

func (k *Kafka) unregisterBroker(ctx context.Context) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(k.controller))
	if err != nil {
		return err
	}
	defer client.Close()
	request := kmsg.NewPtrUnregisterBrokerRequest()
	request.BrokerID = 1
	response, err := request.RequestWith(ctx, client.SeedBrokers()[0])
	if err != nil {
		return err
	}
	if err := kerr.ErrorForCode(response.ErrorCode); !errors.Is(err, kerr.BrokerIDNotRegistered) {
		return err
	}
	return nil
}
