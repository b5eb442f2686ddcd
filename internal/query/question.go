package query

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/url"
	"reflect"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/render"
)

// All are the questions that the files of this package declare.
var All []*Question

// About says what a question is called and what it is for.
type About struct {
	// Command, Route and Tool are its names on the command line, under /api/v1 and in MCP.
	// A surface for which it has no name does not offer it.
	Command, Route, Tool string
	// Summary is a line. Help and Examples are for the command, and Use for programs and agents.
	Summary, Help, Examples, Use string
	// Schema names its reply in the OpenAPI document. Without one, the name of its type does.
	Schema string
	// Choices has the words that the shell offers for some parameters.
	Choices map[string][]string
	// Units says that the command takes --unit, and NoCSV that its answer is no table.
	Units, NoCSV bool
	// OwnUnits says that its reply gets no figures in the display unit beside its litres.
	OwnUnits bool
	// Large says that an answer keeps nearly all the memory that it takes, until it is printed.
	Large bool
	// FromLog says that the command reads the log itself, and may not need the projection.
	FromLog bool
}

// Question is a declared question, whatever the types of its parameters and its answer.
type Question struct {
	About
	Params []Param
	// ReplyType is the type of what [Question.Reply] returns.
	ReplyType reflect.Type
	// Workbook says that its answers have a method Workbook(io.Writer) error.
	Workbook bool

	ask   func(context.Context, *Site, url.Values) (params any, a Answer, err error)
	reply func(ctx context.Context, s *Site, params any, a Answer) (any, error)
}

// Answer is what a question has found.
type Answer interface {
	// Print shows it as a table, or as lines of JSON or CSV.
	Print(context.Context, Printer) error
}

// WorkbookAnswer is one that can also be had as an xlsx file.
type WorkbookAnswer interface {
	Workbook(io.Writer) error
	// Notes are what to know beside its figures.
	Notes() []string
}

// Printer is where and how to print an answer.
type Printer struct {
	render.Output
	// Say tells something that is no part of the answer.
	Say func(format string, args ...any)
}

// declare adds a question to [All]. P is a struct of [Param]s. Reply gives the answer to a program;
// with [rows], that is the lines which it prints as JSON.
func declare[P any, A Answer, R any](about About, ask func(*Site, context.Context, P) (A, error), reply func(context.Context, *Site, P, A) (R, error)) *Question {
	q := &Question{About: about, Params: paramsOf(reflect.TypeFor[P]()), ReplyType: reflect.TypeFor[R]()}
	_, q.Workbook = any(*new(A)).(WorkbookAnswer)
	q.ask = func(ctx context.Context, s *Site, values url.Values) (any, Answer, error) {
		var params P
		if err := s.parse(values, &params); err != nil {
			return nil, nil, err
		}
		if !about.FromLog || s.surface != Command {
			if err := s.CatchUp(ctx); err != nil {
				return nil, nil, err
			}
			s.stamp = Stamp{LedgerSeq: s.Store.Head().Seq}
		}
		a, err := ask(s, ctx, params)
		return params, a, err
	}
	q.reply = func(ctx context.Context, s *Site, params any, a Answer) (any, error) {
		return reply(ctx, s, params.(P), a.(A))
	}
	All = append(All, q)
	return q
}

// Ask answers from all that has been committed. The values are the parameters' texts, by name.
func (q *Question) Ask(ctx context.Context, s *Site, values url.Values) (Answer, error) {
	s = s.asking(q)
	_, a, err := q.ask(ctx, s, values)
	if err == nil && s.stamp.TakenVessel != "" {
		a = looselyAsked{a, s.stamp.TakenVessel}
	}
	return a, err
}

// Reply is like [Question.Ask], and returns an object of a bounded size, to be sent as JSON.
func (q *Question) Reply(ctx context.Context, s *Site, values url.Values) (any, error) {
	s = s.asking(q)
	params, a, err := q.ask(ctx, s, values)
	if err != nil {
		return nil, err
	}
	reply, err := q.reply(ctx, s, params, a)
	if err != nil || q.OwnUnits {
		return reply, err
	}
	return s.InUnit(reply)
}

// InUnit returns a reply with the display unit's figure beside each of its litres.
func (s *Site) InUnit(reply any) (any, error) {
	if s.Config.Unit == units.Litres {
		return reply, nil
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(reply); err != nil {
		return nil, err
	}
	return json.RawMessage(s.Config.Unit.AddToJSON(bytes.TrimSpace(text.Bytes()))), nil
}
