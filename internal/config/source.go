package config

import (
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/file"
	"github.com/cellarledger/cellarledger/capture/mysql"
	"github.com/cellarledger/cellarledger/capture/poll"
	"github.com/cellarledger/cellarledger/capture/postgres"
)

// Source is how to treat the cellar app's database. Its URL is kept out of
// reach, as it holds a password.
type Source struct {
	// CompareEvery is how often the bridge compares the source's rows with those
	// that it remembers. Zero is never.
	CompareEvery time.Duration
	// AcceptUncappedLog allows a source that would keep its log for the bridge without limit.
	AcceptUncappedLog bool
	// Poll is the pause between two readings of the tables. Zero reads the log, if the source has one.
	Poll time.Duration

	url   *node
	file  file.Settings
	kafka kafkaSettings
}

// Named reports whether the configuration has a source at all.
func (s *Source) Named() bool { return s.url != nil }

func (s *Source) reader(kafka keys) reader {
	return object(fileKeys(&s.file), kafka, keys{
		"url":                 s.readURL,
		"poll":                pollInterval(&s.Poll),
		"compare_every":       interval(&s.CompareEvery),
		"accept_uncapped_log": boolean(&s.AcceptUncappedLog),
	})
}

// readURL leaves a URL from the environment for later, so that someone who only
// reads the ledger needs no access to the source.
func (s *Source) readURL(n *node) error {
	s.url = n
	if err := n.checkScalar(); err != nil || variable.MatchString(n.text) {
		return err
	}
	_, err := sourceURL(n)
	return err
}

// OpenSource returns the source, with the options' URL and Site filled in. It
// does not connect, so every error is an [*Error].
func (c *Config) OpenSource(options capture.Options) (capture.Source, error) {
	if c.Simulated.Source != nil {
		return c.Simulated.Source, nil
	}
	if c.Source.url == nil {
		return nil, c.errorAt("source.url", "it is missing: name the app's database, as in `source: {url: \"${CELLAR_SOURCE}\"}`")
	}
	address, err := sourceURL(c.Source.url)
	if err == nil {
		err = c.checkKafkaKeys(address.scheme)
	}
	if err != nil {
		return nil, err
	}
	options.URL, options.Site = address.text, c.Site
	var source capture.Source
	switch scheme := address.scheme; {
	case scheme == debeziumScheme:
		return c.openDebezium(options)
	case scheme == "file":
		source, err = c.openFile(options)
	case scheme == "sqlite":
		source, err = c.openSQLite(options, address.text)
	case c.Source.Poll > 0:
		source, err = poll.Open(options, c.Source.Poll)
	case scheme == "postgres", scheme == "postgresql":
		source, err = postgres.Open(options)
	default:
		source, err = mysql.Open(options)
	}
	if err != nil {
		return nil, c.Source.url.errorf("%s", err)
	}
	return source, nil
}

// SourceName names the source in a message, without its user, password or options.
func (c *Config) SourceName() string {
	if c.Source.url != nil {
		if address, err := sourceURL(c.Source.url); err == nil {
			return address.public
		}
	}
	return "the source"
}

type sourceAddress struct {
	text, scheme string
	// public is the URL without anything secret.
	public string
}

var (
	sourceSyntax     = regexp.MustCompile(`^(postgres|postgresql|mysql|mariadb)://([^/?#]*@)?([^/?#@]*)(/[^?#@]*)?(\?[^#@=]*(=[^#]*)?)?$`)
	hostsSyntax      = regexp.MustCompile(`^((\[[^\]]+\]|[^:,\s\[\]]*)(:\d{1,5})?(,|$))+$`)
	passwordVariable = regexp.MustCompile(`^(\w+://[^:@/]*:)(\$\{\w+\})(@.*)$`)
)

// sourceURL never quotes the URL: in a malformed one, any part may be a piece of the password.
func sourceURL(n *node) (sourceAddress, error) {
	text, err := n.value()
	if err != nil {
		return sourceAddress{}, err
	}
	// A variable that is the whole password is the password itself, not its encoding.
	if parts := passwordVariable.FindStringSubmatch(n.text); parts != nil {
		for i := range parts {
			parts[i], _ = n.expandText(parts[i]) // The whole has expanded, so its parts do.
		}
		text = parts[1] + strings.ReplaceAll(url.QueryEscape(parts[2]), "+", "%20") + parts[3]
	}
	text = strings.TrimSpace(text)
	if path, is := strings.CutPrefix(text, "sqlite:"); is {
		return sqliteAddress(n, path)
	}
	if strings.HasPrefix(text, "file:") {
		return fileAddress(n, text)
	}
	if strings.HasPrefix(text, debeziumScheme+":") {
		return debeziumAddress(n, text)
	}
	scheme, _, _ := strings.Cut(text, "://")
	if !sourceSyntax.MatchString(scheme + "://") {
		return sourceAddress{}, n.errorf("it must begin with postgres://, postgresql://, mysql://, mariadb://, debezium://, sqlite: or file:")
	}
	parts := sourceSyntax.FindStringSubmatch(text)
	if _, err := url.PathUnescape(text); err != nil || parts == nil || !hostsSyntax.MatchString(parts[3]) {
		return sourceAddress{}, n.errorf("it is not a valid URL: write %s://user:password@host:port/database, and percent-encode any of @ : / ? # %% in the password", scheme)
	}
	return sourceAddress{text: text, scheme: scheme, public: scheme + "://" + parts[3] + parts[4]}, nil
}
