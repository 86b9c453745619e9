package files

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decodeText reads UTF-8, or the UTF-16 that a byte-order mark announces.
func decodeText(file string, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, &Error{File: file, Cause: err.Error()}
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			const cause = "this is not UTF-8, nor UTF-16 with a byte-order mark; save the file as UTF-8"
			return nil, &Error{File: file, Line: number, Cause: cause}
		}
	}
	return text, nil
}
