package consumer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cellarledger/cellarledger/consumer"
	"github.com/cellarledger/cellarledger/ledger"
)

// A view and its position are one value. Stored in one write, they count each
// event once, however often the program is restarted.
func ExampleTopic_Follow() {
	var view struct {
		Lost     ledger.Volume
		Position consumer.Position
	}
	topic := consumer.Topic{Brokers: []string{"localhost:9092"}, Name: "cellar.ledger"}
	for event, err := range topic.Follow(context.Background(), view.Position) {
		if err != nil {
			log.Fatal(err)
		}
		for _, posting := range event.Postings {
			if posting.Account == ledger.AccountLoss {
				view.Lost += posting.Volume
			}
		}
		view.Position = event.Position
		fmt.Println(view.Lost, "L lost up to event", event.Seq)
	}
}
