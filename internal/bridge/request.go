package bridge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cellarledger/cellarledger/internal/review/proposal"
)

// Request is something that a person asks the writer to book. One field is set.
type Request struct {
	Close   *Close             `json:"close,omitempty"`
	Propose *proposal.Proposal `json:"propose,omitempty"`
	Decide  *Decide            `json:"decide,omitempty"`
	Piece   *Piece             `json:"count,omitempty"`
	Reach   *Reach             `json:"reach,omitempty"`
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
	// Behind answers a [Reach] that no bridge was there for.
	Behind  bool   `json:"behind,omitempty"`
	Refusal string `json:"refusal,omitempty"`
}

// open returns the request, or why it is refused. It
// refuses a field that it does not know, rather than do half of what was meant.
func (e envelope) open(site string) (*Request, error) {
	if e.Site != site {
		return nil, fmt.Errorf("the request is for the site %.64q, and this is the ledger of %q: correct site, data_dir or ledger.url", e.Site, site)
	}
	var request Request
	if err := strictly(bytes.NewReader(e.Request), &request); err != nil {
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

func strictly(from io.Reader, into any) error {
	decoder := json.NewDecoder(from)
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
