package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// unplaced is the name and id of the vessel that holds wine whose vessel is NULL.
const unplaced = "(unplaced)"

// noTable stands in an id for the table of a subject that only has a name.
const noTable = "name"

// subject is a vessel or lot. Its id is for life, whatever becomes of its row.
type subject struct {
	ledger.Subject
	// Target is how the source refers to it, or zero if another has taken its key.
	Target mapping.Target `json:"target,omitzero"`
	// Listed says that it has had a row, and is not just a key that something points to.
	Listed bool `json:"listed,omitempty"`
	// Given is what an opening file said of it. That holds where the source says nothing.
	Given *ledger.Subject `json:"given,omitempty"`
	// Unused says that no vessel has held a lot yet, and FirstHeld is when one did, after the opening.
	Unused    bool      `json:"unused,omitempty"`
	FirstHeld time.Time `json:"first_held,omitzero"`
	Dating    dating    `json:"dating,omitzero"`

	vessel *vessel
}

// unbound reports whether only an opening file has named it so far.
func (s *subject) unbound() bool { return s.Given != nil && !s.Listed && s.Target == mapping.Target{} }

// hasRow reports whether the source lists it now.
func (s *subject) hasRow() bool { return s.Listed && !s.Removed }

// filled returns what the source says of it, with the gaps filled from an opening file.
func (s *subject) filled(said ledger.Subject) ledger.Subject {
	if s.Given == nil {
		return said
	}
	return facts.Fill(said, *s.Given)
}

// register holds all vessels, or all lots.
type register struct {
	of       ledger.SubjectType
	byID     map[string]*subject
	byTarget map[mapping.Target]*subject
	// spellings has the keys of byTarget, and the ids of the jobs' vessels.
	spellings spellings
	// unbound holds those that an opening file has named and the source has not yet, by folded name.
	unbound map[string]*subject
}

func newRegister(of ledger.SubjectType) *register {
	return &register{
		of: of, byID: map[string]*subject{}, byTarget: map[mapping.Target]*subject{}, spellings: spellings{}, unbound: map[string]*subject{},
	}
}

func (r *register) enter(s *subject) {
	r.byID[s.ID] = s
	switch {
	case s.Target.Key != "":
		r.byTarget[s.Target] = s
		r.spellings.add(s.Target)
	case IsInWork(s.ID):
		r.spellings.add(mapping.Target{Table: InWork, Key: s.ID})
	case s.unbound():
		r.unbound[fold.Name(s.Name)] = s
	}
}

// bind returns the subject that an opening file gave a name, or else a new one.
func (r *register) bind(name string, at mapping.Target) *subject {
	if len(r.unbound) > 0 {
		if s := r.unbound[fold.Name(name)]; s != nil {
			delete(r.unbound, fold.Name(name))
			return s
		}
	}
	return r.create(at)
}

func (r *register) sorted() []*subject {
	return slices.SortedFunc(maps.Values(r.byID), func(a, b *subject) int { return cmp.Compare(a.ID, b.ID) })
}

// create makes a subject with an id that no other has ever had.
func (r *register) create(at mapping.Target) *subject {
	base := cmp.Or(at.Table, noTable) + "/" + at.Key
	if at.Key == "" {
		base = unplaced
	}
	id := ledger.Cut(base)
	for n := 2; r.byID[id] != nil; n++ {
		id = ledger.Cut(base + "#" + strconv.Itoa(n))
	}
	s := &subject{Subject: ledger.Subject{Type: r.of, ID: id}, Unused: r.of == ledger.SubjectLot}
	r.byID[id] = s
	return s
}

// point makes the source's key refer to s from now on.
func (t *Translator) point(r *register, at mapping.Target, s *subject) {
	if other := r.byTarget[at]; other != nil && other != s {
		other.Target = mapping.Target{}
		t.unsaved.subjects[other] = struct{}{}
	}
	if r.byTarget[s.Target] == s {
		delete(r.byTarget, s.Target)
	}
	s.Target, r.byTarget[at] = at, s
	r.spellings.add(at)
	t.unsaved.subjects[s] = struct{}{}
}

// resolve returns what a row points to. If the source lists no such thing, the
// wine must still be somewhere, so it gets a subject named after the key.
func (t *Translator) resolve(r *register, at mapping.Target) *subject {
	s := t.referredTo(r, at)
	if at.Key == "" {
		s = r.byID[unplaced]
	}
	if s == nil {
		name := ""
		if at.Table == "" {
			name = ledger.Cut(at.Key)
		}
		s = r.bind(name, at)
		if at.Key != "" {
			t.point(r, at, s)
		}
		t.describe(s, ledger.Subject{Type: r.of, ID: s.ID, Name: cmp.Or(name, s.ID)}, nil, "")
	}
	return s
}

// listing is a row that lists a subject, as the transaction under way left it.
type listing struct {
	row     *mapping.Row
	subject *subject       // the one that it listed before, if any
	at      mapping.Target // zero if it lists none any more
	facts   ledger.Subject
	time    string // when its last change took effect, if it says
}

func (l listing) isNews() bool {
	s := l.subject
	if s == nil || s.Target != l.at || !s.Listed || s.Given != nil || l.time != s.Dating.InRow {
		return true
	}
	l.facts.ID = s.ID
	return !facts.Equal(s.Subject, l.facts)
}

// relist brings a register up to date with the touched rows. A row that was
// updated keeps its subject. One that was inserted takes over a subject that has
// no row and either the same name or only its key; otherwise it is a new one.
func (t *Translator) relist(r *register) {
	listings, rowless := t.listings(r)
	defer func() { t.listed = emptied(listings) }()
	if len(rowless) == 0 && t.snapshot == nil && !slices.ContainsFunc(listings, listing.isNews) {
		return
	}
	taken, keys := map[*subject]bool{}, map[mapping.Target]bool{}
	for _, l := range listings {
		if keys[l.at] {
			t.failSharedKey(r, l.at)
		}
		taken[l.subject], keys[l.at] = true, true
	}
	byName, lostRow := map[string]*subject{}, map[*subject]bool{}
	for _, l := range rowless {
		byName[t.alike(l.subject.Name)], lostRow[l.subject] = l.subject, true
	}
	for _, l := range listings {
		// The key may also be that of a row which the transaction has left alone.
		if s := r.byTarget[l.at]; s != nil && s.hasRow() && !taken[s] && !lostRow[s] {
			t.failSharedKey(r, l.at)
		}
	}
	// Two rows are two subjects, however alike their keys are.
	heldKey := func(at mapping.Target) *subject {
		if s := r.byTarget[at]; s != nil {
			return s
		}
		s := t.referredTo(r, at)
		if s != nil && !t.ofFile() && (keys[s.Target] || s.hasRow() && !lostRow[s]) {
			return nil
		}
		return s
	}
	adopt := func(choose func(l *listing, byKey *subject) *subject) {
		for i := range listings {
			if l := &listings[i]; l.subject == nil {
				if s := choose(l, heldKey(l.at)); s != nil && !taken[s] {
					l.subject, taken[s] = s, true
				}
			}
		}
	}
	adopt(func(l *listing, byKey *subject) *subject {
		names := t.orTyped(t.plan.Collation(r.of, l.at.Table) &^ capture.IgnoresZeros)
		if byKey != nil && (names.Fold(byKey.Name) == names.Fold(l.facts.Name) || !byKey.Listed || !l.row.Was.Inserted) {
			return byKey
		}
		return nil
	})
	adopt(func(l *listing, _ *subject) *subject { return byName[t.alike(l.facts.Name)] })
	if t.snapshot != nil { // A snapshot cannot tell a new name from a new row, and names change more often.
		adopt(func(_ *listing, byKey *subject) *subject { return byKey })
		// A mapping that had no such table took its keys for names.
		adopt(func(l *listing, _ *subject) *subject { return r.byTarget[mapping.Target{Key: l.at.Key}] })
	}
	for _, l := range rowless {
		if !taken[l.subject] {
			gone := l.subject.Subject
			gone.Removed = true
			t.describe(l.subject, gone, l.row, "")
		}
	}
	for _, l := range listings {
		if l.subject == nil {
			l.subject = r.bind(l.facts.Name, l.at)
		}
		if l.subject.Target != l.at || !l.subject.Listed {
			l.subject.Listed = true
			t.point(r, l.at, l.subject)
		}
		l.facts.ID = l.subject.ID
		t.describe(l.subject, l.facts, l.row, t.effectiveTime(l))
	}
}

func (t *Translator) failSharedKey(r *register, at mapping.Target) {
	t.fail(&mapping.Error{Path: string(r.of) + "s", Problem: fmt.Sprintf("two rows of %s have the key %.60q: change one, or name under "+
		"`key` columns that no two rows share; a ledger that has begun then needs `cellar resync`", at.Table, at.Key)})
}

// listings reads the touched rows: those that list a subject, and those that did.
func (t *Translator) listings(r *register) (listings, rowless []listing) {
	listings = t.listed
	for _, touched := range t.mirror.Touched {
		for _, source := range touched.Table.Subjects {
			if source.Of != r.of {
				continue
			}
			l := listing{row: touched}
			if was := touched.Was.Values; was != "" {
				l.subject = r.byTarget[mapping.Target{Table: touched.Table.Name, Key: source.KeyOf(was.Unpack())}]
			}
			if s := t.mirror.ScopeOf(touched); s.Row != nil {
				if source.Lists(s) {
					l.at = mapping.Target{Table: touched.Table.Name, Key: source.KeyOf(s.Row)}
					l.facts, l.time = source.Read(s, l.at), source.Time(s)
				}
				touched.KeepLookups(s)
			}
			if l.subject != nil && (l.at.Key == "" || touched.Was.Inserted) {
				if l.subject.Listed {
					rowless = append(rowless, l)
				}
				l.subject = nil
			}
			if l.at.Key != "" {
				listings = append(listings, l)
			}
		}
	}
	if t.snapshot != nil {
		for _, s := range r.sorted() {
			// Names that stood alone can be taken over too, when a table now lists them.
			if !s.Removed && (s.Listed || len(listings) > 0 && s.Target.Table == "" && s.ID != unplaced && !IsInWork(s.ID) && !s.unbound()) {
				rowless = append(rowless, listing{subject: s})
			}
		}
	}
	return listings, rowless
}

// describe books what is known of a subject, if any of it is new. It holds since a stated time, or else from now.
func (t *Translator) describe(s *subject, said ledger.Subject, by *mapping.Row, since string) {
	said = s.filled(said)
	if facts.Equal(s.Subject, said) {
		return
	}
	s.Subject = said
	t.unsaved.subjects[s] = struct{}{}
	e := t.event(ledger.KindDescribe, t.now, mapping.Said{Time: since})
	e.Subject = new(said)
	if by != nil {
		e.Evidence.Rows = []ledger.Row{{Role: ledger.Role(said.Type), Table: by.Table.Name, Key: by.Key}}
	}
	t.emit(e)
	if said.Type == ledger.SubjectVessel {
		t.change(t.vessel(s))
	}
}

func (t *Translator) lotName(id string) string {
	if lot := t.lots.byID[id]; lot != nil {
		return lot.Name
	}
	return ""
}
