package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/server/auth"
)

// get makes a route that takes no parameters.
func get[A any](a *API, path string, answer func(context.Context) (A, error)) Route {
	return a.getRoute(path, nil, func(ctx context.Context, values url.Values) (any, error) {
		if err := query.CheckNames(values, nil); err != nil {
			return nil, err
		}
		return answer(ctx)
	})
}

// question makes the route of a declared question.
func (a *API) question(q *query.Question) Route {
	var names []string
	for _, p := range q.Served() {
		names = append(names, p.Name)
	}
	return a.getRoute(q.Route, names, func(ctx context.Context, values url.Values) (any, error) { return q.Reply(ctx, a.site, values) })
}

// getRoute gives answer the query, with those of the named parameters that stand in the path.
func (a *API) getRoute(path string, names []string, answer func(context.Context, url.Values) (any, error)) Route {
	inQuery := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return inPath(path, name) })
	return Route{Method: http.MethodGet, Path: Prefix + path, Least: auth.Viewer, Query: inQuery, serve: func(w http.ResponseWriter, r *http.Request) {
		values, err := readQuery(r)
		for _, name := range names {
			if inPath(path, name) {
				values.Add(name, r.PathValue(name))
			}
		}
		if err != nil {
			a.refuse(w, err)
		} else if said, err := answer(r.Context(), values); err != nil {
			a.refuse(w, err)
		} else {
			reply(w, http.StatusOK, said)
		}
	}}
}

func inPath(path, name string) bool { return strings.Contains(path, "{"+name+"}") }

// post makes a route with a JSON body. Whoever acts is the token's holder, and no body can name another.
func post[B any](a *API, path string, least auth.Role, act func(*http.Request, auth.User, B) (int, any, error)) Route {
	return Route{Method: http.MethodPost, Path: Prefix + path, Least: least, Body: fieldNames[B](), serve: func(w http.ResponseWriter, r *http.Request) {
		user, _ := auth.From(r.Context())
		body, err := readBody[B](r)
		if err != nil {
			a.refuse(w, err)
		} else if status, said, err := act(r, user, body); err != nil {
			a.refuse(w, err)
		} else if said, err = a.site.InUnit(said); err != nil {
			a.refuse(w, err)
		} else {
			reply(w, status, said)
		}
	}}
}

// fieldNames gives the names in JSON of a flat struct's fields.
func fieldNames[T any]() (all []string) {
	for _, f := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			all = append(all, name)
		}
	}
	return all
}

func readQuery(r *http.Request) (url.Values, error) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		err = mistake.Wrong("the query cannot be read: write %% as %%25, and ; as %%3B")
	}
	return values, err
}

func wholeNumber(name, text string) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		return 0, mistake.Wrong("%s is %.40q: give a whole number, not below zero", name, text)
	}
	return n, nil
}

// readBody takes no body for an empty object.
func readBody[B any](r *http.Request) (body B, err error) {
	if r.URL.RawQuery != "" { // Above all, ?dry_run=true must not book.
		return body, mistake.Wrong("this route takes no query: put its fields into the JSON body")
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&body); err == nil {
		if _, err = decoder.Token(); err == nil {
			err = errors.New("more follows the object")
		}
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], "it"), wrong.Value)
	}
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return body, err
	} else if !errors.Is(err, io.EOF) {
		return body, mistake.Wrong("the body cannot be read: %.200s; send a JSON object with any of %s",
			strings.TrimPrefix(err.Error(), "json: "), strings.Join(fieldNames[B](), ", "))
	}
	return body, nil
}

var statuses = map[mistake.Kind]int{
	mistake.None: http.StatusInternalServerError, mistake.KindWrong: http.StatusBadRequest,
	mistake.KindMissing: http.StatusNotFound, mistake.KindRefused: http.StatusConflict,
}

func (a *API) refuse(w http.ResponseWriter, err error) {
	if large, is := errors.AsType[*http.MaxBytesError](err); is {
		Fail(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("a body may have %d bytes", large.Limit))
	} else if !mistake.Is(err) && query.Passing(err) {
		Fail(w, http.StatusServiceUnavailable, a.site.Shown(err))
	} else {
		Fail(w, statuses[mistake.Of(err)], a.site.Shown(err))
	}
}

// Fail answers with the API's form of an error.
func Fail(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]string{"error": message})
}

func reply(w http.ResponseWriter, status int, answer any) {
	text, err := json.Marshal(answer)
	if err != nil {
		status, text = http.StatusInternalServerError, []byte(`{"error":"the answer cannot be written as JSON"}`)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(text, '\n')) // The client may have left.
}
