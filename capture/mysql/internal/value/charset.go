package value

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var encodings = map[string]encoding.Encoding{
	"latin2": charmap.ISO8859_2, "latin5": charmap.ISO8859_9, "latin7": charmap.ISO8859_13,
	"greek": charmap.ISO8859_7, "hebrew": charmap.ISO8859_8, "tis620": charmap.Windows874,
	"cp1250": charmap.Windows1250, "cp1251": charmap.Windows1251, "cp1256": charmap.Windows1256, "cp1257": charmap.Windows1257,
	"cp850": charmap.CodePage850, "cp852": charmap.CodePage852, "cp866": charmap.CodePage866,
	"koi8r": charmap.KOI8R, "koi8u": charmap.KOI8U, "macroman": charmap.Macintosh,
	"sjis": japanese.ShiftJIS, "cp932": japanese.ShiftJIS, "ujis": japanese.EUCJP, "eucjpms": japanese.EUCJP,
	"gb2312": simplifiedchinese.GBK, "gbk": simplifiedchinese.GBK, "gb18030": simplifiedchinese.GB18030,
	"big5": traditionalchinese.Big5, "euckr": korean.EUCKR,
	"ucs2":    unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"utf16":   unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"utf16le": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"utf32":   utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
}

// Decoder returns a function that turns text in one of the server's character
// sets into valid UTF-8, or nil if it knows no such set.
func Decoder(charset string) func([]byte) string {
	switch charset {
	case "utf8", "utf8mb3", "utf8mb4", "ascii":
		return fromUTF8
	case "latin1":
		return fromLatin1
	}
	known, ok := encodings[charset]
	if !ok {
		return nil
	}
	decoder := known.NewDecoder()
	return func(b []byte) string {
		decoded, _ := decoder.Bytes(b) // These decoders replace what they cannot read.
		return string(decoded)
	}
}

func fromUTF8(b []byte) string {
	if utf8.Valid(b) {
		return string(b)
	}
	return strings.ToValidUTF8(string(b), string(utf8.RuneError))
}

// fromLatin1 reads Windows-1252, whose five unused bytes the server takes as control characters.
func fromLatin1(b []byte) string {
	var out strings.Builder
	out.Grow(len(b))
	for _, code := range b {
		r := charmap.Windows1252.DecodeByte(code)
		if r == utf8.RuneError {
			r = rune(code)
		}
		out.WriteRune(r)
	}
	return out.String()
}
