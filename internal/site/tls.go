package site

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"

	"github.com/cellarledger/cellarledger/internal/base/broker"
	"github.com/cellarledger/cellarledger/internal/config"
)

// Secure reads the certificates of a cluster and of its registry. The first is nil for plain connections.
func Secure(cfg *config.Config, cluster config.Kafka) (*tls.Config, broker.Registry, error) {
	registry := cluster.Registry
	secure, err := loadTLS(cfg, cluster.TLS)
	if err == nil {
		registry.TLS, err = loadTLS(cfg, cluster.RegistryTLS)
	}
	return secure, registry, err
}

func loadTLS(cfg *config.Config, files config.TLS) (*tls.Config, error) {
	if !files.On {
		return nil, nil
	}
	var authorities, certificate, key []byte
	for _, file := range []struct {
		key, path string
		into      *[]byte
	}{{"ca_file", files.CAFile, &authorities}, {"cert_file", files.CertFile, &certificate}, {"key_file", files.KeyFile, &key}} {
		if file.path == "" {
			continue
		}
		data, err := os.ReadFile(file.path)
		if err != nil {
			// The error's path is left out, as it may have come from the environment.
			return nil, cfg.ErrorAt(files.Key+"."+file.key, fmt.Sprintf("the file cannot be read: %s; a relative path starts in the folder of this file", errors.Unwrap(err)))
		}
		*file.into = data
	}
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if files.CAFile != "" {
		secure.RootCAs = x509.NewCertPool()
		if !secure.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, cfg.ErrorAt(files.Key+".ca_file", "the file holds no certificate: give one in PEM form")
		}
	}
	if files.CertFile != "" {
		pair, err := tls.X509KeyPair(certificate, key)
		if err != nil {
			return nil, cfg.ErrorAt(files.Key, "cert_file and key_file must be a certificate and its unencrypted key, in PEM form: "+err.Error())
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	return secure, nil
}
