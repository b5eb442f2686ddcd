package config

import (
	"errors"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/file"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// fileKeys are those of `source` that only a file has.
func fileKeys(s *file.Settings) keys {
	return keys{
		"decimal": either(&s.Decimal, map[string]rune{"point": '.', ".": '.', "comma": ',', ",": ','}, "point nor comma"),
		"dates":   either(&s.Dates, map[string]rune{"day_first": 'd', "month_first": 'm'}, "day_first nor month_first"),
		"order":   either(&s.ByTime, map[string]bool{"name": false, "time": true}, "name nor time"),
		"settle":  parsed(&s.Settle, parseDuration),
	}
}

func either[T any](into *T, choices map[string]T, names string) reader {
	return parsed(into, func(text string) (T, error) {
		choice, ok := choices[strings.ToLower(text)]
		if !ok {
			return choice, errors.New("is neither " + names)
		}
		return choice, nil
	})
}

func fileAddress(n *node, text string) (sourceAddress, error) {
	if _, err := file.Path(text, ""); err != nil && !errors.Is(err, file.ErrWindowsPath) {
		return sourceAddress{}, n.errorf("%s", err)
	}
	return sourceAddress{text: text, scheme: "file", public: text}, nil
}

// IsFile reports whether the source is a file or a folder of exports.
func (s *Source) IsFile() bool { return s.scheme() == "file" }

// HasLog reports whether changes come from a log, and not from comparing versions of the tables.
func (s *Source) HasLog() bool { return s.Poll == 0 && !s.IsFile() && s.scheme() != "sqlite" }

func (s *Source) scheme() string {
	if !s.Named() {
		return ""
	}
	address, _ := sourceURL(s.url) // A wrong one is told when the source is opened.
	return address.scheme
}

func (c *Config) openFile(options capture.Options) (capture.Source, error) {
	settings, words := c.Source.file, vocabulary.SheetOptions()
	settings.Dir, settings.Every, settings.Header, settings.Label = c.dir, c.Source.Poll, words.Known, words.Label
	settings.Layout = func(table string, has func(string) bool) file.Layout { return layoutOf(c.Mapping, table, has) }
	return file.Open(options, settings)
}
