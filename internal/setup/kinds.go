package setup

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/ledger"
)

// conduct is what the rows of one code did to the vessels.
type conduct struct {
	in, out, between int
	// paired are those of in and out whose job has a row the other way.
	paired int
	still  bool
	// bottled rows have a count of bottles that makes their volume. Large ones fill much of a vessel, with no like amount leaving another.
	bottled, large int
}

func (c conduct) rows() int { return c.in + c.out + c.between }

// conducts returns what the rows did, by the value of a column. Without a column, all have the empty one.
func (a *account) conducts(r *reading, code *column) map[string]*conduct {
	all, jobs, counter := map[string]*conduct{}, a.jobsOf(r), r.counters(a.reversesOf(r))
	trusted, left := len(a.stores) == 0 || a.replayed.share() >= 0.7, map[int]move{}
	for m := range r.moves {
		if m.from >= 0 && m.to < 0 && !m.still {
			left[m.row] = m
		}
	}
	for m := range r.moves {
		value := ""
		if code != nil {
			value = code.values[m.row]
		}
		if all[value] == nil {
			all[value] = &conduct{}
		}
		c := all[value]
		switch {
		case m.still:
			c.still = true
			continue
		case counter[m.row] || m.from < 0 && m.to < 0:
			continue
		case m.from >= 0 && m.to >= 0:
			c.between++
			continue
		case m.from >= 0:
			c.out++
			c.bottled += int(points(r.isBottled(m, a.factor), 1))
		default:
			c.in++
			c.large += int(points(trusted && m.volume >= 0.2*a.room.of[m.to] && m.volume*a.factor >= 200 && !m.mayComeFrom(left), 1))
		}
		c.paired += int(points(jobs.paired[m.row], 1))
	}
	return all
}

// mayComeFrom reports whether about as much left another vessel in a row close by.
func (m move) mayComeFrom(left map[int]move) bool {
	for row := m.row - 3; row <= m.row+3; row++ {
		if other, ok := left[row]; ok && other.from != m.to && m.volume <= 1.02*other.volume && m.volume >= (1-mostLost)*other.volume {
			return true
		}
	}
	return false
}

// isBottled reports whether some figure of a row counts the bottles of 75 cl, or their cases, that its volume makes.
func (r *reading) isBottled(m move, litresEach float64) bool {
	return slices.ContainsFunc(r.table.columns, func(c *column) bool {
		n := c.numbers()[m.row]
		makes := func(each float64) bool { return n >= 24 && math.Abs(n*each-m.volume*litresEach) <= 0.001*n*each }
		return c.typ == capture.Number && c != r.table.key && c.target == nil && (makes(0.75) || makes(9) || makes(4.5))
	})
}

// kindOf returns the kind that some words and a conduct agree on, or nothing. What the rows did
// says whether it is wine in, wine out, a movement or nothing, and the words say which.
func kindOf(works []vocabulary.Work, c conduct) string {
	among := func(kinds ...ledger.Kind) string {
		return string(firstOf(filter(kinds, func(k ledger.Kind) bool { return slices.Contains(works, vocabulary.Work(k)) })))
	}
	between := among(ledger.KindTop, ledger.KindRack, ledger.KindBlend, ledger.KindFilter, ledger.KindFine, ledger.KindTransfer)
	out, adjust := among(ledger.KindLoss, ledger.KindSample, ledger.KindBottle, ledger.KindDispatch), among(ledger.KindAdjust)
	if among(ledger.KindBottle) != "" && among(ledger.KindDispatch) != "" {
		out = among(ledger.KindLoss, ledger.KindSample) // Which of the two it is would be a guess.
	}
	mostly := func(n int) bool { return 3*n >= 2*c.rows() }
	switch {
	case c.still && adjust != "":
		return string(ledger.KindObserve)
	case c.still:
		return cmp.Or(among(ledger.KindRack, ledger.KindFilter, ledger.KindFine), string(vocabulary.Ignore))
	case c.rows() == 0 && len(works) == 1 && works[0] != vocabulary.Reversed:
		return string(works[0])
	case c.rows() == 0:
		return ""
	case slices.Contains(works, vocabulary.Reversed) && out != "" && mostly(c.in):
		return out // It counts against that work.
	case 3*c.between >= c.rows() || between != "" && c.in > 0 && c.out > 0 && mostly(c.paired):
		return between
	case adjust != "" && !mostly(c.paired):
		return adjust
	case mostly(c.out) && out != "":
		return out
	case mostly(c.paired):
		return between
	case mostly(c.in) && between == "" && c.large >= 3 && mostly(c.large) && c.paired == 0:
		return string(ledger.KindReceive)
	case mostly(c.in):
		return cmp.Or(among(ledger.KindReceive), between)
	case mostly(c.out) && c.bottled >= 2 && mostly(c.bottled):
		return string(ledger.KindBottle)
	}
	return between
}

// kinds adds what work each row is.
func (a *account) kinds(e *entry, r *reading) {
	code := r.code
	if turned := firstOf(r.turned); code == nil && turned != nil && len(turned.column.counts) > 2 {
		code = turned.column
	}
	whole := cmp.Or(a.conducts(r, nil)[""], &conduct{})
	constant := kindOf(a.worksOfTable(r.log), *whole)
	understood := code != nil && (len(r.still) > 0 || slices.ContainsFunc(code.known(), func(value string) bool { return a.worksOf(r.log, code, value) != nil }))
	oneWay := max(whole.in, whole.out, whole.between, whole.paired) == whole.rows()
	switch {
	case code != nil && (understood || !oneWay || constant == "" || constant == string(ledger.KindTransfer)):
		a.codes(e, r, a.refined(r, code))
	case constant != "" && oneWay:
		e.constant("kind", constant)
		e.remark("by the table's name, and by what its rows did")
	case r.from != nil && whole.between == whole.rows() || whole.rows() > 0 && whole.paired == whole.rows():
		e.constant("kind", string(ledger.KindTransfer))
		e.doubt("Nothing says what work %s records, so each row was taken to be a transfer.", r.table.name)
	default:
		a.codes(e, r, r.directions())
	}
}

const byDirection = "its direction"

// directions stands in for the codes of a log that has none.
func (r *reading) directions() *column {
	ways := make([]string, r.table.rows)
	for m := range r.moves {
		switch {
		case m.to < 0:
			ways[m.row] = "out"
		case m.from < 0:
			ways[m.row] = "in"
		default:
			ways[m.row] = "transfer"
		}
	}
	expr := choose(r.signedVolume()+" < 0", `"out"`, `"in"`)
	if r.from != nil {
		expr = choose(r.from.isGiven(), choose(r.to.isGiven(), `"transfer"`, `"out"`), `"in"`)
	}
	return derived(r.table, byDirection, expr, func(row int) string { return ways[row] })
}

// refined puts a reason in the place of a general code, in the rows whose reason says more exactly what work it was.
func (a *account) refined(r *reading, code *column) *column {
	reason := best(r.columns(), func(k *column) float64 {
		return points(k != code && !k.isTyped() && !r.shape.uses(k) && !k.words.Has(vocabulary.State), a.worksShare(k)-0.49)
	})
	if reason == nil || len(r.still) > 0 {
		return code
	}
	if !code.isText() || !reason.isText() {
		code, reason = spelledOut(code), spelledOut(reason)
	}
	conducts := a.conducts(r, reason)
	telling := filter(reason.known(), func(value string) bool {
		kind := kindOf(a.worksIn(reason, value), *cmp.Or(conducts[value], &conduct{}))
		return kind != "" && kind != string(vocabulary.Ignore) && (conducts[value] != nil || ledger.Kind(kind).Flow() == ledger.FlowBetween || kind == string(ledger.KindSample))
	})
	if len(telling) == 0 || !code.isText() || !reason.isText() {
		return code
	}
	either := derived(r.table, code.name, choose(reason.is(telling...), reason.expr, code.expr), func(row int) string {
		if slices.Contains(telling, reason.values[row]) {
			return reason.values[row]
		}
		return code.values[row]
	})
	either.captions = map[string]string{}
	for _, value := range code.known() {
		either.captions[value] = code.captionOf(value)
	}
	for _, value := range telling {
		either.captions[value] = reason.captionOf(value)
	}
	return either
}

// codes adds the field that holds the app's codes, and a kind for each whose meaning is clear.
func (a *account) codes(e *entry, r *reading, code *column) {
	conducts := a.conducts(r, code)
	kinds, unclear := &entry{}, []string(nil)
	for _, value := range inOrder(slices.Concat(code.known(), code.distinct())) {
		c, works, caption := *cmp.Or(conducts[value], &conduct{}), a.worksOf(r.log, code, value), code.captionOf(value)
		kind := kindOf(works, c)
		if code.name == byDirection && r.from == nil {
			kind = "" // A row that only says that wine came or went may be half of any job.
		}
		// In a log that is added up, a code that is ignored by mistake would lose wine.
		if len(a.stores) == 0 && kind == string(vocabulary.Ignore) && !c.still {
			kind = ""
		}
		switch {
		case kind == "" && c.rows() == 0 && slices.Contains(works, vocabulary.Reversed) && a.reversesOf(r) != nil:
		case kind == "":
			unclear = append(unclear, strconv.Quote(value)+bracketed(caption, c.String()))
		case !strings.EqualFold(value, kind):
			kinds.text(value, kind)
			kinds.remark(strings.Trim(caption+": "+c.String(), ": "))
		}
	}
	e.text("kind", code.expr)
	e.remark("its values are the codes of work")
	e.nest("kinds", kinds.settings)
	e.unclear(code, unclear)
}

// unclear lists the codes that were left without a kind.
func (e *entry) unclear(code *column, codes []string) {
	const choices = "receive, dispatch, transfer, blend, top, rack, filter, fine, sample, bottle, loss, adjust or ignore"
	if len(code.known()) == 0 {
		e.doubt("No codes were seen in %s. Under `kinds`, give each of the app's codes one of %s.", code, choices)
	} else if len(codes) > 0 {
		e.doubt("%s also holds %s. Their wine is inferred or adjusted, and comes up for review, until `kinds` gives them one of %s.", code, some(codes), choices)
	}
}

// inOrder returns the distinct values, numbers by their size.
func inOrder(values []string) []string {
	slices.SortFunc(values, func(a, b string) int {
		x, _ := number(a)
		y, _ := number(b)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	})
	return slices.Compact(values)
}

func bracketed(texts ...string) string {
	if texts = filter(texts, func(text string) bool { return text != "" }); len(texts) > 0 {
		return " (" + strings.Join(texts, ": ") + ")"
	}
	return ""
}

func (c conduct) String() string {
	switch n := show.Count(c.rows(), "row"); {
	case c.still:
		return "its rows moved no wine"
	case c.rows() == 0:
		return "not used yet"
	case 3*c.between >= c.rows() || c.in > 0 && c.out > 0 && 3*c.paired >= 2*c.rows():
		return n + " moved wine between vessels"
	case c.out == 0:
		return n + " brought wine in"
	case c.in == 0:
		return n + " took wine out"
	default:
		return n + " went either way"
	}
}
