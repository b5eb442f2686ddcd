package translate

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/cellarledger/cellarledger/internal/facts"
	"github.com/cellarledger/cellarledger/internal/suggest"
	"github.com/cellarledger/cellarledger/ledger"
)

// A database has keys, which a program copies. A spreadsheet has names, which people
// type: in any case, sometimes wrongly, and as part of what identifies a row.

// ofFile reports whether the transaction under way is a version of a file.
func (t *Translator) ofFile() bool { return t.now != nil && t.now.Origin == ledger.OriginFile }

// alike returns a text that is the same for names that the source takes for one.
func (t *Translator) alike(name string) string {
	if t.ofFile() {
		return facts.Fold(name)
	}
	return name
}

func (at target) folded() target { return target{at.Table, facts.Fold(at.Key)} }

// referredTo returns the subject that the source means by a target, or nil.
func (t *Translator) referredTo(r *register, at target) *subject {
	if s := r.byTarget[at]; s != nil || !t.ofFile() {
		return s
	}
	if r.byFolded == nil {
		r.byFolded = map[target]*subject{}
		for _, s := range r.sorted() {
			r.byFolded[s.Target.folded()] = s
		}
	}
	if s := r.byFolded[at.folded()]; s != nil && at.Key != "" && s.Target.folded() == at.folded() {
		return s
	}
	return nil
}

// mostSuggested is how many vessels are searched for the nearest name.
const mostSuggested = 10_000

// placed spells the vessels of a file's statement as they are known. It fails if one is
// not, since a slip of the finger must not make a vessel.
func (t *Translator) placed(st statement) (statement, error) {
	if !t.ofFile() || st.kind == "" {
		return st, nil
	}
	for _, at := range []*target{&st.from, &st.to} {
		if s := t.referredTo(t.vessels, *at); s != nil {
			*at = s.Target
		} else if at.Key != "" && t.vessels.unbound[facts.Fold(at.Key)] == nil {
			return st, fmt.Errorf("the file has no vessel %.60q%s", at.Key, t.nearestVessel(*at))
		}
	}
	return st, nil
}

func (t *Translator) nearestVessel(to target) string {
	if len(t.vessels.byTarget) > mostSuggested {
		return ""
	}
	var names []string
	for at, s := range t.vessels.byTarget {
		if at.Table == to.Table && !s.Removed {
			names = append(names, at.Key)
		}
	}
	if near := suggest.Nearest(to.Key, names, 1); len(near) > 0 {
		return fmt.Sprintf(" (did you mean %q?)", near[0])
	}
	return ""
}

// bequeath hands the wine of each removed row to a row of its vessel that cannot be
// read. A new lot makes a new row, and the wine has not gone just because its figure is mistyped.
func (t *Translator) bequeath() {
	heirs := map[string]*stock{}
	for _, r := range t.mirror.touched {
		for i, source := range r.table.volumes {
			w, err := source.read(t.mirror.scopeOf(r))
			if err == nil {
				continue
			}
			if v, heir := t.referredTo(t.vessels, w.vessel), &r.stock[i]; v != nil && (heir.Vessel == "" || heir.Vessel == v.ID) {
				heirs[v.ID] = heir
			}
		}
	}
	for _, r := range t.mirror.touched {
		for i, was := range r.stock {
			heir := heirs[was.Vessel]
			if heir == nil || r.values != "" {
				continue
			}
			kept := slices.Concat(heir.kept(), was.kept())
			if was.Volume != 0 {
				kept = append(kept, portion{was.Lot, was.Volume})
			}
			heir.Vessel, heir.Kept, r.stock[i] = was.Vessel, &kept, stock{Unbookable: was.Unbookable}
		}
	}
}

func (s stock) kept() []portion {
	if s.Kept == nil {
		return nil
	}
	return *s.Kept
}

// storeKept adds to the holdings, or with a sign of -1 takes from them, what a row keeps for others.
func (t *Translator) storeKept(s stock, sign ledger.Volume) {
	for _, p := range s.kept() {
		v := t.vesselByID(s.Vessel)
		t.change(v)
		v.holding(p.Lot).Stored += sign * p.Volume
	}
}

var quotedText = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)

// spellings returns the quoted texts of a condition, by their folded form.
func spellings(when string) map[string][]string {
	texts := map[string][]string{}
	for _, match := range quotedText.FindAllStringSubmatch(when, -1) {
		text := match[1] + match[2]
		texts[facts.Fold(text)] = append(texts[facts.Fold(text)], text)
	}
	return texts
}

// respelled returns a vessel with its class as a rule spells that, if it comes from a file.
func (r *rule) respelled(v *ruleVessel, l *leg) *ruleVessel {
	if l == nil || l.At.Origin != ledger.OriginFile {
		return v
	}
	texts := r.texts[facts.Fold(v.Class)]
	if len(texts) == 0 || slices.Contains(texts, v.Class) {
		return v
	}
	other := *v
	other.Class = texts[0]
	return &other
}
