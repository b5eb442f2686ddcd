package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
)

// An address is where the server is and how to get in.
type address struct {
	network, host  string
	user, password string
	database       string
	tls            *tls.Config // nil if disabled
	tlsOptional    bool
}

var urlParameters = []string{"ssl-mode", "ssl-ca", "ssl-cert", "ssl-key", "tls", "socket"}

// parseURL never quotes the URL: in one that is malformed, any part may be the password.
func parseURL(raw string) (address, error) {
	const form = "mysql://USER:PASSWORD@HOST:3306/DATABASE"
	u, err := url.Parse(raw)
	if err != nil || u.Fragment != "" || strings.Contains(u.EscapedPath()+u.RawQuery, "@") && u.User == nil {
		return address{}, errors.New("the source's URL is malformed: write " + form + ", and percent-encode any / ? # @ % in the password")
	}
	a := address{
		network: "tcp", host: net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "3306")),
		user: u.User.Username(), database: strings.TrimPrefix(u.Path, "/"),
	}
	a.password, _ = u.User.Password()
	switch {
	case u.Scheme != "mysql" && u.Scheme != "mariadb":
		return a, errors.New("the source's URL begins with neither mysql:// nor mariadb://: write " + form)
	case a.user == "":
		return a, errors.New("the source's URL names no user: write " + form)
	case a.database == "":
		return a, errors.New("the source's URL names no database: write " + form)
	}

	query, err := url.ParseQuery(u.RawQuery)
	for name := range query {
		if !slices.Contains(urlParameters, name) {
			err = errors.ErrUnsupported
		}
	}
	if err != nil {
		return a, errors.New("the source's URL has an unknown parameter: use only " + strings.Join(urlParameters, ", "))
	}
	if socket := query.Get("socket"); socket != "" {
		a.network, a.host = "unix", socket
	}
	return a, a.secure(query, cmp.Or(u.Hostname(), "localhost"))
}

// secure follows the mysql client's --ssl-mode, and takes the Go driver's tls as its synonym.
func (a *address) secure(query url.Values, hostname string) error {
	config := &tls.Config{ServerName: hostname}
	fallback := "preferred"
	if file := query.Get("ssl-ca"); file != "" {
		pem, err := os.ReadFile(file)
		if err != nil {
			return fmt.Errorf("read the source's ssl-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("ssl-ca %s holds no certificate: give a PEM file", file)
		}
		fallback = "verify_ca"
	}
	if query.Has("ssl-cert") || query.Has("ssl-key") {
		pair, err := tls.LoadX509KeyPair(query.Get("ssl-cert"), query.Get("ssl-key"))
		if err != nil {
			return fmt.Errorf("read the source's ssl-cert and ssl-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}

	switch mode := cmp.Or(query.Get("ssl-mode"), query.Get("tls"), fallback); strings.ReplaceAll(strings.ToLower(mode), "-", "_") {
	case "disabled", "false":
		return nil
	case "preferred":
		a.tlsOptional = true
		fallthrough
	case "required", "skip_verify":
		if config.RootCAs != nil {
			return errors.New("this ssl-mode would ignore ssl-ca: use VERIFY_CA or VERIFY_IDENTITY")
		}
		config.InsecureSkipVerify = true
	case "verify_ca":
		config.InsecureSkipVerify = true // of the name: the chain is checked here
		config.VerifyConnection = func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, certificate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return err
		}
	case "verify_identity", "true":
	default:
		return errors.New("the source's ssl-mode is unknown: use DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY")
	}
	a.tls = config
	return nil
}
