package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"
)

var newline = []byte("\n")

// lineBreaks leaves one of YAML's three line breaks. It also drops the byte-order
// marks that YAML allows before each document, as in files that were concatenated.
var lineBreaks = strings.NewReplacer(
	"\r\n\uFEFF", "\n", "\r\uFEFF", "\n", "\n\uFEFF", "\n", "\r\n", "\n", "\r", "\n",
)

// split cuts a file into its documents, which it reports to be JSON or not.
func split(file string, text []byte) (sources []*source, isJSON bool, err error) {
	text = []byte(lineBreaks.Replace(string(text)))
	if start := bytes.TrimSpace(text); len(start) > 0 && (start[0] == '{' || start[0] == '[') {
		sources, err = splitJSON(file, text)
		// YAML's flow style starts the same way.
		if err == nil || strings.EqualFold(filepath.Ext(file), ".json") {
			return sources, true, err
		}
	}
	return splitYAML(file, text), false, nil
}

func splitJSON(file string, text []byte) ([]*source, error) {
	var sources []*source
	decoder := json.NewDecoder(bytes.NewReader(text))
	line, counted := 1, 0
	lineAt := func(offset int) int {
		offset = min(max(offset, counted), len(text))
		line += bytes.Count(text[counted:offset], newline)
		counted = offset
		return line
	}
	for {
		var value json.RawMessage
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return sources, nil
		}
		if err != nil {
			if strings.Contains(err.Error(), "max depth") {
				return nil, &Error{File: file, Line: lineAt(int(decoder.InputOffset())), Cause: tooDeep}
			}
			// A decoder's offsets leave out the space between values.
			start, offset := int(decoder.InputOffset()), len(text)
			if syntax := (*json.SyntaxError)(nil); errors.As(json.Unmarshal(text[start:], &value), &syntax) {
				offset = start + int(syntax.Offset) - 1
			}
			return nil, &Error{File: file, Line: lineAt(offset), Cause: "invalid JSON: " + err.Error()}
		}
		firstLine := lineAt(int(decoder.InputOffset()) - len(value))
		sources = append(sources, &source{file: file, firstLine: firstLine, text: value})
	}
}

func splitYAML(file string, text []byte) []*source {
	var sources []*source
	start, firstLine, offset, number := 0, 1, 0, 0
	cut := func(end, next int) {
		if !isBlank(text[start:end]) {
			sources = append(sources, &source{file: file, firstLine: firstLine, text: text[start:end]})
		}
		start, firstLine = next, number
	}
	for line := range bytes.Lines(text) {
		number++
		switch {
		case isMarker(line, "---"), isMarker(line, "..."):
			cut(offset, offset+len("---"))
		case bytes.HasPrefix(line, []byte("%YAML ")):
			cut(offset, offset+len(bytes.TrimSuffix(line, newline)))
		}
		offset += len(line)
	}
	cut(offset, offset)
	for _, s := range sources {
		// What follows a marker may be a tab, which YAML refuses at a document's start.
		if first, _, _ := bytes.Cut(s.text, newline); isBlank(first) {
			s.text = s.text[len(first):]
		}
	}
	return sources
}

func isMarker(line []byte, marker string) bool {
	rest, ok := bytes.CutPrefix(line, []byte(marker))
	return ok && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\n' || rest[0] == '#')
}

func isBlank(text []byte) bool {
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			return false
		}
	}
	return true
}
