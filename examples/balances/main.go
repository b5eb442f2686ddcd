// Balances adds up a ledger topic and prints the litres at 20 °C in each vessel.
//
//	go run ./examples/balances [-state FILE] HOST:PORT TOPIC
//
// With -state it keeps its book in a file, and the next run reads only what is new.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/consumer"
	"github.com/cellarledger/cellarledger/ledger"
)

// book holds the balances together with their position, so that the two are
// saved as one and no event counts twice.
type book struct {
	Vessels  map[string]vessel // by id, since names change
	Position consumer.Position
}

type vessel struct {
	Name   string
	Volume ledger.Volume
}

func main() {
	log.SetFlags(0)
	state := flag.String("state", "", "keep the book in this `file` between runs")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Print("usage: balances [-state FILE] HOST:PORT TOPIC")
		os.Exit(2)
	}
	topic := consumer.Topic{Brokers: strings.Split(flag.Arg(0), ","), Name: flag.Arg(1)}
	if err := run(topic, *state); err != nil {
		log.Fatal(err)
	}
}

func run(topic consumer.Topic, state string) error {
	b := book{Vessels: map[string]vessel{}}
	if err := b.load(state); err != nil {
		return fmt.Errorf("loading %s: %w; delete it to start again", state, err)
	}
	for event, err := range topic.Read(context.Background(), b.Position) {
		if err != nil {
			return err
		}
		b.apply(event)
	}
	byName := func(a, b vessel) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Volume, b.Volume)) }
	for _, v := range slices.SortedFunc(maps.Values(b.Vessels), byName) {
		fmt.Printf("%-20s %14s\n", v.Name, v.Volume)
	}
	fmt.Printf("%d events, head %s\n", b.Position.Head.Seq, b.Position.Head.Hash)
	return b.save(state)
}

// apply needs no case for each kind: whatever moves wine does so by its postings.
func (b *book) apply(event consumer.Event) {
	for _, posting := range event.Postings {
		if posting.Account == ledger.AccountVessel {
			v := b.Vessels[posting.VesselID]
			b.Vessels[posting.VesselID] = vessel{cmp.Or(v.Name, posting.Vessel), v.Volume + posting.Volume}
		}
	}
	if subject := event.Subject; subject != nil && subject.Type == ledger.SubjectVessel {
		b.Vessels[subject.ID] = vessel{subject.Name, b.Vessels[subject.ID].Volume}
	}
	b.Position = event.Position
}

func (b *book) load(file string) error {
	data, err := os.ReadFile(file)
	if file == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(data, b)
}

func (b *book) save(file string) error {
	if file == "" {
		return nil
	}
	data, err := json.Marshal(b)
	if err != nil {
		return err
	}
	if err := os.WriteFile(file+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}
