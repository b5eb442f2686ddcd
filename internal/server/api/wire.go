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

	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/server/auth"
)

// get makes a route whose question is in its path and query.
func get[Q, A any](a *API, path string, answer func(context.Context, Q) (A, error)) Route {
	query := slices.DeleteFunc(fieldNames[Q](), func(name string) bool { return strings.Contains(path, "{"+name+"}") })
	return Route{Method: http.MethodGet, Path: Prefix + path, Least: auth.Viewer, Query: query, serve: func(w http.ResponseWriter, r *http.Request) {
		q, err := readQuery[Q](r, query)
		if err != nil {
			a.refuse(w, r, err)
		} else if said, err := answer(r.Context(), q); err != nil {
			a.refuse(w, r, err)
		} else {
			reply(w, http.StatusOK, said)
		}
	}}
}

// post makes a route with a JSON body. Whoever acts is the token's holder, and no body can name another.
func post[B any](a *API, path string, least auth.Role, act func(*http.Request, auth.User, B) (int, any, error)) Route {
	return Route{Method: http.MethodPost, Path: Prefix + path, Least: least, Body: fieldNames[B](), serve: func(w http.ResponseWriter, r *http.Request) {
		user, _ := auth.From(r.Context())
		body, err := readBody[B](r)
		if err != nil {
			a.refuse(w, r, err)
		} else if status, said, err := act(r, user, body); err != nil {
			a.refuse(w, r, err)
		} else {
			reply(w, status, said)
		}
	}}
}

// fields gives the name in JSON and the index of each field of a flat struct.
func fields[T any](yield func(string, []int) bool) {
	for _, f := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && !yield(name, f.Index) {
			return
		}
	}
}

func fieldNames[T any]() (all []string) {
	for name := range fields[T] {
		all = append(all, name)
	}
	return all
}

func mistake(format string, args ...any) error { return review.Mistake(fmt.Sprintf(format, args...)) }

// readQuery refuses a parameter that it does not know: a misspelt as_of must not give today's figure.
func readQuery[Q any](r *http.Request, known []string) (q Q, err error) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return q, mistake("the query cannot be read: write %% as %%25, and ; as %%3B")
	}
	for name, given := range values {
		if !slices.Contains(known, name) {
			return q, mistake("there is no parameter %.40q; %s", name, suggest.Hint(name, known))
		} else if len(given) > 1 {
			return q, mistake("%s is given twice", name)
		}
	}
	for name, index := range fields[Q] {
		text, field := r.PathValue(name)+values.Get(name), reflect.ValueOf(&q).Elem().FieldByIndex(index)
		switch {
		case text == "":
		case field.CanInt():
			n, err := wholeNumber(name, text)
			field.SetInt(n)
			if err != nil {
				return q, err
			}
		case field.Kind() == reflect.Bool:
			yes, err := strconv.ParseBool(text)
			field.SetBool(yes)
			if err != nil {
				return q, mistake("%s is %.40q: give true or false", name, text)
			}
		default:
			field.SetString(text)
		}
	}
	return q, nil
}

func wholeNumber(name, text string) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		return 0, mistake("%s is %.40q: give a whole number, not below zero", name, text)
	}
	return n, nil
}

// readBody takes no body for an empty object.
func readBody[B any](r *http.Request) (body B, err error) {
	if r.URL.RawQuery != "" { // Above all, ?dry_run=true must not book.
		return body, mistake("this route takes no query: put its fields into the JSON body")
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
		return body, mistake("the body cannot be read: %.200s; send a JSON object with any of %s",
			strings.TrimPrefix(err.Error(), "json: "), strings.Join(fieldNames[B](), ", "))
	}
	return body, nil
}

func (a *API) refuse(w http.ResponseWriter, r *http.Request, err error) {
	_, missing := errors.AsType[query.Missing](err)
	_, misnamed := errors.AsType[names.Error](err)
	_, mistaken := errors.AsType[review.Mistake](err)
	status := http.StatusInternalServerError
	switch large, isLarge := errors.AsType[*http.MaxBytesError](err); {
	case isLarge:
		Fail(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("a body may have %d bytes", large.Limit))
		return
	case missing, misnamed && r.Method != http.MethodPost:
		status = http.StatusNotFound
	case misnamed, mistaken:
		status = http.StatusBadRequest
	case review.Askers(err):
		status = http.StatusConflict
	case query.Passing(err):
		status = http.StatusServiceUnavailable
	}
	Fail(w, status, a.site.Shown(err))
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
