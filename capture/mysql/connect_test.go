package mysql_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/mysql"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

func TestOpenRefusesBadURLs(t *testing.T) {
	for url, want := range map[string]string{
		"postgres://u:secret@h/db":                    "mysql://",
		"mysql://u:secret@h":                          "no database",
		"mysql://h/db":                                "no user",
		"mysql://u:secret/x@h/db":                     "percent-encode",
		"mysql://u:12#secret@h/db":                    "percent-encode",
		"mysql://u:12/secret@h/db":                    "percent-encode",
		"mysql://u:secret@h/db?sslmode=require":       "ssl-mode",
		"mariadb://u:secret@h/db?ssl-mode=sometimes":  "VERIFY_CA",
		"mysql://u:secret@h/db?ssl-ca=no-such-ca.pem": "no-such-ca.pem",
	} {
		_, err := mysql.Open(capture.Options{URL: url})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("Open(%q) = %v, want an error with %q and no password", url, err, want)
		}
	}
}

func (c cellar) tablesError(url string) error {
	source, err := mysql.Open(capture.Options{URL: url})
	c.Must(err)
	_, err = source.Tables(c.Ctx)
	return err
}

func TestConnectionErrors(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		err := c.tablesError(strings.Replace(c.DB.URL, ":bridge@", ":secret@", 1))
		c.says(err, "user and password")
		if err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("the error holds the password: %v", err)
		}
		c.says(c.tablesError(c.DB.URL+"_typo"), "no database", "_typo")

		listener, err := net.Listen("tcp", "127.0.0.1:0")
		c.Must(err)
		defer listener.Close()
		go func() {
			if other, err := listener.Accept(); err == nil {
				_, _ = other.Write([]byte("220 " + strings.Repeat("this is some other kind of server ", 200)))
				_ = other.Close()
			}
		}()
		c.says(c.tablesError("mysql://u@"+listener.Addr().String()+"/db"), "host and port")

		from := c.Start()
		c.isGap(c.read(capture.Checkpoint{Position: "0/16B3748", Memory: []byte(`{"v":1}`)}).err, "not made by")
		c.Options.URL = servertest.Database(t, engine).URL
		c.Reopen()
		c.isGap(c.read(from).err, "belongs to database")
	})
}

func TestDisplacedStreamStops(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		from := c.Start()
		first, second := c.Stream(from), c.Stream(from)
		c.says(c.readOn(first).err, "taken over")
		c.Exec(dip)
		c.Equal("the second stream", c.Spell(c.NextChanges(second)), lines(dipped))

		c.Must(second.Close())
		_, err := c.Source.Detach(c.Ctx)
		c.Must(err)
		ended, cancel := context.WithCancel(c.Ctx)
		cancel()
		_, err = c.Source.Stream(ended, c.Tables, from)
		c.says(err, context.Canceled.Error())
	})
}

// certify writes a certificate for localhost that is its own authority.
func certify(t *testing.T) (certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "localhost"}, DNSNames: []string{"localhost"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	key, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		t.Fatal(err)
	}
	write := func(kind string, der []byte) string {
		file := filepath.Join(t.TempDir(), "file.pem")
		if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600); err != nil {
			t.Fatal(err)
		}
		return file
	}
	return write("CERTIFICATE", cert), write("PRIVATE KEY", key)
}

func TestTLS(t *testing.T) {
	t.Parallel()
	cert, key := certify(t)
	stranger, _ := certify(t)
	c := cellarOn(t, servertest.Private(t, servers.Engine{Name: "mariadb"}, "ssl-cert="+cert, "ssl-key="+key))
	c.Exec("ALTER USER bridge REQUIRE SSL")

	c.Must(c.tablesError(c.DB.URL))
	c.Must(c.tablesError(c.DB.URL + "?ssl-ca=" + cert))
	c.says(c.tablesError(c.DB.URL+"?tls=false"), "Access denied")
	c.says(c.tablesError(c.DB.URL+"?ssl-ca="+stranger), "unknown authority", "ssl-ca")
	c.says(c.tablesError(c.DB.URL+"?ssl-mode=VERIFY_IDENTITY&ssl-ca="+cert), "127.0.0.1", "ssl-mode")
	c.says(c.tablesError(servertest.MariaDB(t).URL+"?ssl-mode=REQUIRED"), "does not support TLS")

	c.Options.URL = strings.Replace(c.DB.URL, "127.0.0.1", "localhost", 1) + "?ssl-mode=VERIFY_IDENTITY&ssl-ca=" + cert
	c.Reopen()
	from := c.Start()
	c.Exec(dip)
	c.Expect(from, dipped)
}
