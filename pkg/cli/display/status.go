package display

import (
	"os"

	"golang.org/x/term"
)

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
	runes := []rune(neutralize(text))
	if width > 0 && len(runes) >= width {
		runes = runes[:width-1]
	}
	p.write("\r\x1b[K" + string(runes))
}
