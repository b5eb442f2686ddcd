package bridge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

// Request is something that a person asks the writer to book. One field is set.
type Request struct {
	Close   *Close             `json:"close,omitempty"`
	Propose *proposal.Proposal `json:"propose,omitempty"`
	Decide  *Decide            `json:"decide,omitempty"`
}

// Close asks for the event that records a period as filed.
type Close struct {
	ledger.Closing
	By string `json:"by"`
	// Facts become the event's evidence.
	Facts []ledger.Fact `json:"facts,omitempty"`
}

// Outcome is the answer to a request that was carried out.
type Outcome struct {
	// First and Last are the seqs of its events.
	First int64 `json:"first,omitempty"`
	Last  int64 `json:"last,omitempty"`
	// Repeated says that an earlier request with the same key had booked them.
	Repeated bool `json:"-"`
}

// ErrRefused marks a request that the writer has answered without booking anything.
var ErrRefused = errors.New("the ledger's writer refused")

// envelope is a request as the inbox holds it. Every release can read this much,
// and so can answer a request that it does not know.
type envelope struct {
	// Sender is drawn at random for each sending, and comes back in the reply.
	Sender  string          `json:"sender"`
	Site    string          `json:"site"`
	Request json.RawMessage `json:"request"`
}

// reply is an outcome as the log holds it.
type reply struct {
	Sender string `json:"sender,omitempty"`
	Outcome
	Results []proposal.Receipt `json:"results,omitempty"`
	Refusal string             `json:"refusal,omitempty"`
}

// open returns the request, or why it is refused. It
// refuses a field that it does not know, rather than do half of what was meant.
func (e envelope) open(site string) (*Request, error) {
	if e.Site != site {
		return nil, fmt.Errorf("the request is for the site %.64q, and this is the ledger of %q: correct site, data_dir or ledger.url", e.Site, site)
	}
	var request Request
	decoder := json.NewDecoder(bytes.NewReader(e.Request))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		return nil, fmt.Errorf("it does not know this request (%w): run the bridge and the command from the same release", err)
	}
	switch d := request.Decide; {
	case request == Request{}:
		return nil, errors.New("the request asks for nothing")
	case d != nil && (strings.TrimSpace(d.By) == "" || d.Status != proposal.Approved && d.Status != proposal.Rejected || len(d.Proposals) > mostDecided):
		return nil, fmt.Errorf("a decision needs a name, a verdict and at most %d proposals", mostDecided)
	}
	return &request, nil
}

func (c *Close) draft(head ledger.Head, now time.Time) ([]ledger.Event, error) {
	switch {
	case head.Seq == 0:
		return nil, errors.New("the ledger has no events to close: `cellar run` books the opening balances")
	case strings.TrimSpace(c.By) == "":
		return nil, errors.New("a close needs the name of who signs it")
	case c.Period == "" || c.From.Year() <= 1 || !c.From.Before(c.Until):
		return nil, errors.New("a close needs a period that begins before it ends")
	case c.Until.After(now):
		return nil, fmt.Errorf("%s has not ended, as its clock says %s: close it afterwards", c.Period, now.UTC().Format(time.RFC3339))
	}
	return []ledger.Event{{
		Kind: ledger.KindClose, Basis: ledger.Stated, Operator: c.By, EventTime: now,
		Closing: &c.Closing, Evidence: ledger.Evidence{Facts: c.Facts},
	}}, nil
}
