package server

import (
	"log/slog"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/sink"
)

// Options say what to serve, and where.
type Options struct {
	// Listen is host:port. Without a host it is loopback, and port 0 is any free one.
	Listen string
	Config *config.Config
	// Log remains the caller's to close.
	Log    sink.Log
	Logger *slog.Logger
	// Ready, if set, is called once requests are taken. The URL has no slash at its end.
	Ready func(url string)

	// CertFile and KeyFile turn TLS on.
	CertFile, KeyFile string
	// PlainHTTP allows an address other than loopback without TLS.
	PlainHTTP bool
	// Hosts are the names that clients may use, beside localhost, addresses, and those in the certificate.
	Hosts []string
	// Version is the program's.
	Version string
}
