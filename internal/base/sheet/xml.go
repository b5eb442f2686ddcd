package sheet

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"
)

// walk visits the elements of a document in order. A visit reports whether it has
// read its element to the end. Raw tokens take half the time of checked ones, and
// the archive's checksum vouches for the bytes.
func walk(data []byte, visit func(*xml.Decoder, xml.StartElement) (bool, error)) error {
	d, depth, begun := xml.NewDecoder(bytes.NewReader(data)), 0, false
	for {
		token, err := d.RawToken()
		switch {
		case errors.Is(err, io.EOF) && (depth != 0 || !begun):
			return io.ErrUnexpectedEOF
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		switch e := token.(type) {
		case xml.StartElement:
			begun = true
			if ended, err := visit(d, e); err != nil {
				return err
			} else if !ended {
				depth++
			}
		case xml.EndElement:
			depth--
		}
	}
}

// content reads an element to its end and returns its text: its own, or that of
// its runs without their phonetic guides.
func content(d *xml.Decoder) (string, error) {
	var own, runs []byte
	inRun, inGuide, nested := false, false, false
	for depth := 1; depth > 0; {
		token, err := d.RawToken()
		if err != nil {
			return "", err
		}
		switch e := token.(type) {
		case xml.StartElement:
			depth++
			inRun, inGuide, nested = e.Name.Local == "t", inGuide || e.Name.Local == "rPh", true
		case xml.EndElement:
			depth--
			inRun, inGuide = false, inGuide && e.Name.Local != "rPh"
		case xml.CharData:
			if inRun && !inGuide {
				runs = append(runs, e...)
			} else if !nested {
				own = append(own, e...)
			}
		}
	}
	if nested {
		own = runs
	}
	return unescape(string(own)), nil
}

var escaped = pattern(`_x[0-9A-Fa-f]{4}_`)

// unescape reads the likes of _x000D_, which stand for what XML cannot hold.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped().ReplaceAllStringFunc(text, func(code string) string {
		r, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(r))
	})
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
