package server

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/cellarledger/cellarledger/internal/server/api"
)

const (
	mostBodyBytes = 1 << 20
	answerWithin  = 2 * time.Minute
)

var headers = map[string]string{
	"Content-Security-Policy":      "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"X-Content-Type-Options":       "nosniff",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Cross-Origin-Opener-Policy":   "same-origin",
	// Under no-referrer, a browser would give our own forms the origin null.
	"Referrer-Policy": "same-origin",
	"Cache-Control":   "no-store",
}

// guard is what every request passes first, with a token or without.
func guard(p endpoint, next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		switch {
		case !p.answersTo(r.Host):
			api.Fail(w, http.StatusForbidden, fmt.Sprintf("this server does not answer to the name %.80q; whoever runs it can add that to its allowed hosts", hostName(r.Host)))
		case origins.Check(r) != nil:
			api.Fail(w, http.StatusForbidden, "a page of another origin cannot send this request")
		case r.ContentLength > mostBodyBytes:
			api.Fail(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("a body may have %d bytes", mostBodyBytes))
		case r.URL.Path == api.StreamPath:
			next.ServeHTTP(w, r)
		default:
			ctx, cancel := context.WithTimeout(r.Context(), answerWithin)
			defer cancel()
			r = r.WithContext(ctx)
			r.Body = http.MaxBytesReader(w, r.Body, mostBodyBytes)
			next.ServeHTTP(w, r)
		}
	})
}
