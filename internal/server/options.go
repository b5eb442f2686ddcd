package server

import "github.com/cellarledger/cellarledger/internal/site"

// Options say what to serve, and where.
type Options struct {
	// Listen is host:port. Without a host it is loopback, and port 0 is any free one.
	Listen string
	// Site remains the caller's to close.
	Site *site.Site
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
