package setup

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/ledger"
)

// kinds adds what work each row is.
func (a *account) kinds(e *entry, r *reading) {
	code := r.code
	if turned := firstOf(r.turned); code == nil && turned != nil && len(turned.column.counts) > 2 {
		code = turned.column
	}
	whole := cmp.Or(a.conducts(r, nil)[""], &conduct{})
	constant := kindOf(a.worksOfTable(r.log), *whole)
	isWork := func(value string) bool { return a.worksOf(r.log, code, value) != nil }
	understood := code != nil && (len(r.still) > 0 || slices.ContainsFunc(code.known(), isWork))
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
		return points(k != code && !k.isTyped() && !r.uses(k) && !k.words.Has(vocabulary.State), a.worksShare(k)-0.49)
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
		harmless := ledger.Kind(kind).Flow() == ledger.FlowBetween || kind == string(ledger.KindSample)
		return kind != "" && kind != string(vocabulary.Ignore) && (conducts[value] != nil || harmless)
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
		// Wine that comes from no vessel has not moved between any, whatever its word.
		if ledger.Kind(kind).Flow() == ledger.FlowBetween && kind != string(ledger.KindTop) && c.isFromNowhere() && len(a.read()) == 1 {
			kind = string(ledger.KindReceive)
		}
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
		e.doubt("%s also holds %s. Their wine is inferred or adjusted, until `kinds` gives them one of %s.", code, some(codes), choices)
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
