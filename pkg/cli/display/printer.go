// Package display writes Prism's answers for people: as trees, diffs and
// Markdown. Whatever text it is given reaches the terminal only as text.
package display

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Printer writes to one stream, and remembers the first failure to do so.
type Printer struct {
	Out    io.Writer
	Colour bool
	// Width is the column at which prose wraps, or 0 for none.
	Width int
	err   error
}

// NewPrinter returns a printer that colours and wraps only for a terminal.
// NO_COLOR and COLUMNS have their usual meanings.
func NewPrinter(out io.Writer) *Printer {
	const widest = 120
	p := &Printer{Out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) { //nolint:gosec // A descriptor is an int.
		p.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if width, _, err := term.GetSize(int(file.Fd())); err == nil { //nolint:gosec // Likewise.
			p.Width = min(width, widest)
		}
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil {
		p.Width = columns
	}
	return p
}

// Err returns the first error met in writing.
func (p *Printer) Err() error { return p.err }

// Warn writes a warning.
func (p *Printer) Warn(message string) { p.line(yellow.of("Warning: "), plain.of(message)) }

// Fail writes an error, one cause to a line.
func (p *Printer) Fail(err error) {
	for cause := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		if cause = strings.TrimSpace(cause); cause != "" {
			p.line(red.of("error: "), plain.of(cause))
		}
	}
}

// Say writes one line.
func (p *Printer) Say(message string) { p.line(plain.of(message)) }

// style is an SGR parameter.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

type span struct {
	style style
	text  string
}

func (s style) of(text string) span { return span{s, text} }

func (p *Printer) write(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.Out, text)
	}
}

func (p *Printer) line(spans ...span) {
	var out strings.Builder
	for _, s := range spans {
		if p.Colour && s.style != plain && s.text != "" {
			out.WriteString("\x1b[" + string(s.style) + "m" + neutralize(s.text) + "\x1b[0m")
		} else {
			out.WriteString(neutralize(s.text))
		}
	}
	p.write(out.String() + "\n")
}

// wrapped writes spans after the prefix first, and what overflows after rest.
func (p *Printer) wrapped(first, rest string, spans ...span) {
	const narrowest = 30
	room := max(p.Width-utf8.RuneCountInString(first), narrowest)
	line, used := []span{dim.of(first)}, 0
	for _, s := range spans {
		line = append(line, s.style.of(""))
		for word := range strings.SplitAfterSeq(neutralize(s.text), " ") {
			if length := utf8.RuneCountInString(strings.TrimRight(word, " ")); p.Width > 0 && used > 0 && length > 0 && used+length > room {
				p.line(trimEnd(line)...)
				line, used = []span{dim.of(rest), s.style.of("")}, 0
			}
			line[len(line)-1].text += word
			used += utf8.RuneCountInString(word)
		}
	}
	p.line(trimEnd(line)...)
}

func trimEnd(line []span) []span {
	for i := len(line) - 1; i >= 0; i-- {
		if line[i].text = strings.TrimRight(line[i].text, " "); line[i].text != "" {
			break
		}
	}
	return line
}

// isActive reports whether a terminal or page would act on r, not show it.
func isActive(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// neutralize spells out control characters, newlines included.
func neutralize(text string) string {
	return escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

func escape(text string, spell func(rune) string) string {
	var out strings.Builder
	for _, r := range text {
		if isActive(r) {
			out.WriteString(spell(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Count returns a number with its noun, such as "2 objects".
func Count[N int | int32](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "y"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
