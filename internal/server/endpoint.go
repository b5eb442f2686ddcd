package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// endpoint is where the server listens, and what it may be called.
type endpoint struct {
	address *net.TCPAddr
	// tls is nil for plain HTTP.
	tls   *tls.Config
	hosts []string
}

// Check finds the mistakes in where and how to listen, and opens no socket.
func (o Options) Check() error {
	_, err := o.endpoint()
	return err
}

func (o Options) endpoint() (p endpoint, err error) {
	host, port, err := net.SplitHostPort(o.Listen)
	if err != nil {
		host, port = "", o.Listen
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return p, fmt.Errorf("--listen %.80q is no address: give a port such as 8420, or HOST:PORT", o.Listen)
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if p.address, err = net.ResolveTCPAddr("tcp", net.JoinHostPort(host, port)); err != nil {
		return p, fmt.Errorf("--listen %.80q: %w", o.Listen, err)
	}
	for _, name := range o.Hosts {
		if name == "" || strings.ContainsAny(name, "/:* ") {
			return p, fmt.Errorf("--allow-host %.80q is no host name: give one such as cellar.example.com, without scheme or port", name)
		}
		p.hosts = append(p.hosts, hostName(name))
	}
	p.hosts = append(p.hosts, hostName(host), "localhost")

	switch secure := o.CertFile != ""; {
	case secure != (o.KeyFile != ""):
		return p, errors.New("--tls-cert and --tls-key go together: give both")
	case secure && o.PlainHTTP:
		return p, errors.New("--plain-http and --tls-cert do not go together: choose one")
	case secure:
		certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return p, fmt.Errorf("--tls-cert and --tls-key must be PEM files of a certificate and its key: %w", err)
		}
		p.tls = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	case !p.address.IP.IsLoopback() && !o.PlainHTTP:
		return p, fmt.Errorf("on %s, tokens would cross the network in the clear: give --tls-cert and --tls-key, or --plain-http if a proxy adds TLS", p.address)
	}
	return p, nil
}

// answersTo keeps out a page whose own name has been pointed at this server. An
// address cannot be pointed anywhere, so any will do.
func (p endpoint) answersTo(hostAndPort string) bool {
	host := hostName(hostAndPort)
	if _, err := netip.ParseAddr(host); err == nil || slices.Contains(p.hosts, host) {
		return true
	}
	return p.tls != nil && p.tls.Certificates[0].Leaf.VerifyHostname(host) == nil
}

func hostName(text string) string {
	if host, _, err := net.SplitHostPort(text); err == nil {
		text = host
	}
	return strings.TrimSuffix(strings.ToLower(strings.Trim(text, "[]")), ".")
}

func (p endpoint) url(port string) string {
	scheme, host := "http://", p.address.IP.String()
	if p.tls != nil {
		scheme = "https://"
	}
	if p.address.IP.IsUnspecified() {
		host = "localhost"
	}
	return scheme + net.JoinHostPort(host, port)
}
