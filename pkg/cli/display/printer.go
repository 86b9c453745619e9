// Package display has what the commands print with: lines, trees, gaps, JSON and YAML. Whatever text it is given
// reaches the terminal only as text.
package display

import (
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/karmada-prism/prism/pkg/text/words"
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
func (p *Printer) Warn(message string) { p.Line(Yellow("Warning: "), Plain(message)) }

// Fail writes an error, one cause to a line.
func (p *Printer) Fail(err error) {
	for cause := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		if cause = strings.TrimSpace(cause); cause != "" {
			p.Line(Red("error: "), Plain(cause))
		}
	}
}

// Say writes one line.
func (p *Printer) Say(message string) { p.Line(Plain(message)) }

// Span is some text in one style.
type Span struct {
	Text string
	// sgr is the terminal's parameter for the style, and empty for plain text.
	sgr string
}

// Plain and the functions below it return text in their style.
func Plain(text string) Span  { return Span{text, ""} }
func Bold(text string) Span   { return Span{text, "1"} }
func Dim(text string) Span    { return Span{text, "2"} }
func Red(text string) Span    { return Span{text, "31"} }
func Green(text string) Span  { return Span{text, "32"} }
func Yellow(text string) Span { return Span{text, "33"} }
func Cyan(text string) Span   { return Span{text, "36"} }

// With returns other text in the same style.
func (s Span) With(text string) Span { return Span{text, s.sgr} }

// Write writes text as it is, so all that came from outside must have been through Neutralize.
func (p *Printer) Write(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.Out, text)
	}
}

// Line writes one line.
func (p *Printer) Line(spans ...Span) {
	var out strings.Builder
	for _, s := range spans {
		if p.Colour && s.sgr != "" && s.Text != "" {
			out.WriteString("\x1b[" + s.sgr + "m" + Neutralize(s.Text) + "\x1b[0m")
		} else {
			out.WriteString(Neutralize(s.Text))
		}
	}
	p.Write(out.String() + "\n")
}

// Wrapped writes spans after the prefix first, and what overflows after rest.
func (p *Printer) Wrapped(first, rest string, spans ...Span) {
	const narrowest = 30
	room := max(p.Width-utf8.RuneCountInString(first), narrowest)
	line, used := []Span{Dim(first)}, 0
	for _, s := range spans {
		line = append(line, s.With(""))
		for word := range strings.SplitAfterSeq(Neutralize(s.Text), " ") {
			if length := utf8.RuneCountInString(strings.TrimRight(word, " ")); p.Width > 0 && used > 0 && length > 0 && used+length > room {
				p.Line(trimEnd(line)...)
				line, used = []Span{Dim(rest), s.With("")}, 0
			}
			line[len(line)-1].Text += word
			used += utf8.RuneCountInString(word)
		}
	}
	p.Line(trimEnd(line)...)
}

func trimEnd(line []Span) []Span {
	for i := len(line) - 1; i >= 0; i-- {
		if line[i].Text = strings.TrimRight(line[i].Text, " "); line[i].Text != "" {
			break
		}
	}
	return line
}

// isActive reports whether a terminal or page would act on r, not show it.
func isActive(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Neutralize spells out control characters, newlines included.
func Neutralize(text string) string {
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
func Count[N int | int32](n N, noun string) string { return words.Count(n, noun) }

// Status shows one line on a terminal, in place of the last. An empty one erases it. Elsewhere it writes nothing.
func (p *Printer) Status(text string) {
	file, isFile := p.Out.(*os.File)
	if !isFile || os.Getenv("TERM") == "dumb" {
		return
	}
	width, _, err := term.GetSize(int(file.Fd())) //nolint:gosec // A descriptor is an int.
	if err != nil {
		return
	}
	// A line that wraps could not be erased.
	runes := []rune(Neutralize(text))
	if width > 0 && len(runes) >= width {
		runes = runes[:width-1]
	}
	p.Write("\r\x1b[K" + string(runes))
}

// Shorten cuts text to at most so many characters.
func Shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:max(most-1, 0)]) + "…"
	}
	return text
}
