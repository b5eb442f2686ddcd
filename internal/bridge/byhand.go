package bridge

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/gob"
	"time"

	"github.com/cellarledger/cellarledger/internal/bridge/inbox"
	"github.com/cellarledger/cellarledger/ledger"
)

// bookByHand books all of some corrections or, if one event breaks the contract, none. Their ids come from seed.
func (t *term) bookByHand(request, seed string, corrections ...[]ledger.Event) (inbox.Outcome, error) {
	check, past := t.newCheck(request, seed), trialPast{t.ledger, map[int64]*ledger.Event{}}
	for _, events := range corrections {
		if _, err := check.try(events, past); err != nil {
			return inbox.Outcome{}, err
		}
		for i := range events {
			past.events[events[i].Seq] = &events[i]
		}
	}
	for _, events := range corrections {
		if err := t.takeIn(events); err != nil {
			return inbox.Outcome{}, err
		}
	}
	return check.outcome(), nil
}

// takeIn appends a correction that has been tried, and tells the translator.
func (t *term) takeIn(correction []ledger.Event) error {
	for i := range correction {
		if err := t.ledger.Append(&correction[i]); err != nil {
			return err
		}
	}
	t.translator.TakeIn(correction)
	return nil
}

// contractCheck seals corrections into a chain that is thrown away.
type contractCheck struct {
	site, request, seed string
	first               int64
	head                ledger.Head
}

func (t *term) newCheck(request, seed string) *contractCheck {
	return &contractCheck{site: t.site(), request: request, seed: seed, first: t.ledger.head.Seq + 1, head: t.ledger.head}
}

// try gives a correction's events their site and ids, and returns them encoded.
func (c *contractCheck) try(correction []ledger.Event, past ledger.Past) (encoded [][]byte, err error) {
	groups := map[string]string{}
	for i := range correction {
		e := &correction[i]
		e.Site, e.ID = c.site, ledger.NewID(c.site, 0, c.seed, c.head.Seq+1-c.first)
		if e.Group != "" { // The parts of a divided movement go by the id of the first.
			groups[e.Group] = cmp.Or(groups[e.Group], e.ID)
			e.Group = groups[e.Group]
		}
		e.Evidence.Origin, e.Evidence.Request = cmp.Or(e.Evidence.Origin, ledger.OriginPerson), c.request
		record, err := c.head.Append(e, time.Now(), past)
		if err != nil {
			return nil, err
		}
		encoded = append(encoded, record.Data())
	}
	return encoded, nil
}

func (c *contractCheck) outcome() inbox.Outcome {
	return inbox.Outcome{First: c.first, Last: c.head.Seq}
}

// trialPast is the ledger with the events that have been tried, which later ones may reverse.
type trialPast struct {
	ledger.Past
	events map[int64]*ledger.Event
}

func (p trialPast) Event(seq int64) (ledger.Event, int64, error) {
	if e := p.events[seq]; e != nil {
		return *e, 0, nil
	}
	return p.Past.Event(seq)
}

// staging holds a count's events until it is known that all keep the contract. It has them
// compressed, since there may be several for each vessel of the cellar.
type staging struct {
	term    *term
	check   *contractCheck
	packed  bytes.Buffer
	packer  *flate.Writer
	encoder *gob.Encoder
}

func (t *term) stage(request string) *staging {
	s := &staging{term: t, check: t.newCheck(request, request)}
	s.packer, _ = flate.NewWriter(&s.packed, flate.BestSpeed) // The level is a valid one.
	s.encoder = gob.NewEncoder(s.packer)
	return s
}

func (s *staging) add(events []ledger.Event) error {
	encoded, err := s.check.try(events, s.term.ledger)
	if err != nil {
		return err
	}
	return s.encoder.Encode(encoded)
}

// book moves the events into the ledger.
func (s *staging) book() (inbox.Outcome, error) {
	err := s.packer.Close()
	decoder := gob.NewDecoder(flate.NewReader(&s.packed))
	for err == nil && s.term.ledger.head.Seq < s.check.head.Seq {
		err = s.bookNext(decoder)
	}
	return s.check.outcome(), err
}

func (s *staging) bookNext(decoder *gob.Decoder) (err error) {
	var encoded [][]byte
	if err := decoder.Decode(&encoded); err != nil {
		return err
	}
	events := make([]ledger.Event, len(encoded))
	for i := range events {
		if events[i], err = ledger.Decode(encoded[i]); err != nil {
			return err
		}
	}
	return s.term.takeIn(events)
}
