// Command servers fetches and runs what the Makefile needs.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

const usage = `usage:
  servers install               fetch every server that the tests need
  servers kafka                 run a broker on KAFKA_PORT (9092) until Ctrl-C
  servers program NAME[=VER]    print the path of a program, fetching it if need be
  servers python REQUIREMENTS   print the path of a Python that has those packages`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Args[1:])
	interrupted := ctx.Err() != nil
	stop()
	if err != nil {
		if !interrupted {
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) == 1 && args[0] == "install":
		return install(ctx)
	case len(args) == 1 && args[0] == "kafka":
		return kafka(ctx)
	case len(args) == 2 && args[0] == "program":
		return printPath(servers.Program(ctx, args[1]))
	case len(args) == 2 && args[0] == "python":
		return printPath(servers.Python(ctx, args[1]))
	default:
		return errors.New(usage)
	}
}

// install only warns of what cannot be had, unless CI is set: the tests will
// use a container for it, or skip.
func install(ctx context.Context) error {
	installs := []func(context.Context) error{servers.InstallKafka, servers.InstallDebezium, servers.InstallSeaweed}
	for _, engine := range servers.TestedEngines() {
		installs = append(installs, engine.Install)
	}
	for _, install := range installs {
		err := install(ctx)
		if missing, ok := errors.AsType[*servers.MissingError](err); ok && os.Getenv("CI") == "" {
			fmt.Fprintln(os.Stderr, "warning:", missing)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func kafka(ctx context.Context) error {
	port := 9092
	if text := os.Getenv("KAFKA_PORT"); text != "" {
		var err error
		if port, err = strconv.Atoi(text); err != nil || port < 1 || port > 65535 {
			return fmt.Errorf("KAFKA_PORT is %q: set it to a number from 1 to 65535", text)
		}
	}
	broker, err := servers.StartKafka(ctx, servers.KafkaOptions{Port: port})
	if err != nil {
		return err
	}
	fmt.Printf("Kafka is ready on %s. Ctrl-C stops it and deletes its topics.\n", broker.Addr)
	select {
	case <-ctx.Done():
		return broker.Close()
	case <-broker.Exited():
		return fmt.Errorf("the broker ended by itself: see %s", broker.LogFile)
	}
}

func printPath(path string, err error) error {
	if err == nil {
		fmt.Println(path)
	}
	return err
}
