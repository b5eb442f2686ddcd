package config

import (
	"crypto/tls"
	"crypto/x509"
	"os"
)

// tlsSettings name files, which are read only when the log is opened.
type tlsSettings struct {
	on                        bool
	caFile, certFile, keyFile string
	at                        *node
}

// tlsReader reads true, false, or the files to use.
func (c *Config) tlsReader(t *tlsSettings) reader {
	readFiles := object(keys{"ca_file": c.path(&t.caFile), "cert_file": c.path(&t.certFile), "key_file": c.path(&t.keyFile)})
	return func(n *node) error {
		t.at = n
		if n.shape != mapped {
			return boolean(&t.on)(n)
		}
		t.on = true
		err := readFiles(n)
		if err == nil && (t.certFile == "") != (t.keyFile == "") {
			return n.errorf("cert_file and key_file go together: give both or neither")
		}
		return err
	}
}

// load returns nil where TLS is off.
func (t *tlsSettings) load() (*tls.Config, error) {
	if !t.on {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if t.caFile != "" {
		authorities, err := t.read("ca_file", t.caFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, t.at.child("ca_file").errorf("the file holds no certificate: give one in PEM form")
		}
	}
	if t.certFile != "" {
		certificate, err := t.read("cert_file", t.certFile)
		if err != nil {
			return nil, err
		}
		key, err := t.read("key_file", t.keyFile)
		if err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair(certificate, key)
		if err != nil {
			return nil, t.at.errorf("cert_file and key_file must be a certificate and its unencrypted key, in PEM form: %s", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (t *tlsSettings) read(key, path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		n := t.at.child(key)
		return nil, n.errorf("%.200q cannot be read: %s; a relative path starts in the folder of this file", n.text, cause(err))
	}
	return data, nil
}
