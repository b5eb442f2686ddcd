package lineage

import (
	"cmp"
	"errors"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

type subjectKey struct {
	of ledger.SubjectType
	id string
}

// catalog names vessels and lots for one answer. A lot has the attributes that
// were last known, so that a corrected variety holds for the past too.
type catalog struct {
	store    *projection.Store
	subjects map[subjectKey]ledger.Subject
	// earlier has the attributes of a ledger that is turned back, and is otherwise nil.
	earlier map[subjectKey][]ledger.Fact
	// err is the first look-up that failed.
	err error
}

func (t *timeline) catalog() *catalog {
	n := &catalog{store: t.store, subjects: map[subjectKey]ledger.Subject{}}
	if t.upTo < t.store.Head().Seq {
		n.earlier = map[subjectKey][]ledger.Fact{}
	}
	if n.earlier != nil && t.upTo > 0 {
		var descriptions []projection.Description
		descriptions, n.err = t.store.Descriptions(t.upTo)
		for _, d := range descriptions {
			n.earlier[subjectKey{d.Type, d.ID}] = d.Attributes
		}
	}
	return n
}

// subject has the current name, as in every other answer, and the attributes in scope.
func (n *catalog) subject(of ledger.SubjectType, id string) ledger.Subject {
	key := subjectKey{of, id}
	s, seen := n.subjects[key]
	if !seen {
		var err error
		if s, err = n.store.Subject(of, id); !errors.Is(err, projection.ErrNoSubject) {
			n.err = cmp.Or(n.err, err)
		}
		if s.Name = cmp.Or(s.Name, id); n.earlier != nil {
			s.Attributes = n.earlier[key]
		}
		n.subjects[key] = s
	}
	return s
}

// origin names a part of a parcel. Wine that is no lot has no id.
func (n *catalog) origin(lot string) ledger.Subject {
	switch lot {
	case unknownLot:
		return ledger.Subject{Name: Unknown}
	case tracesLot:
		return ledger.Subject{Name: Traces}
	}
	s := n.subject(ledger.SubjectLot, lot)
	s.ID = lot
	return s
}
