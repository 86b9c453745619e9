package files

import (
	"regexp"
	"strings"
)

var (
	// quotedInput is how parsers, Kustomize and Helm quote what they were given.
	quotedInput = regexp.MustCompile("(?s)`.*`|" + `"(?:[^"\\]|\\.)*"|unknown anchor '.*'|` +
		`(?:\bmap\[|\[\]\S*\s?\{|\{["{]|yaml\.MapSlice|literal sources? |node contents:|\[patch: ).*`)
	envLine    = regexp.MustCompile(`(?s)(env source files: \[.*?\]): (line |").*`)
	quotedName = regexp.MustCompile(`^"[\w./<>-]*"$`)
)

// WithoutInput returns a tool's message without the text that it quotes, which may be a Secret's.
func WithoutInput(message string) string {
	// Kustomize would quote all of a generator's values.
	if before, _, quotes := strings.Cut(message, "loading KV pairs: literal sources"); quotes {
		return before + "a generator has a literal that is not KEY=VALUE"
	}
	message = envLine.ReplaceAllString(message, "$1 has a line that is not KEY=VALUE in UTF-8")
	return strings.Join(strings.Fields(quotedInput.ReplaceAllStringFunc(message, func(quoted string) string {
		if quotedName.MatchString(quoted) {
			return quoted
		}
		return "…"
	})), " ")
}

// SyntaxErrors returns those of some files, and of some kustomizations and their patches. The tools that read these
// name no line.
func SyntaxErrors(paths, kustomizations []string) (errs []*Error) {
	w := &writtenFiles{kustomizations: kustomizations}
	var sources []*source
	for _, path := range append(paths, kustomizations...) {
		sources = append(sources, w.sourcesIn(path)...)
	}
	for _, p := range w.allPatches() {
		sources = append(sources, p.source)
	}
	for _, s := range sources {
		budget := MaxBytes
		if _, err := s.decode(false, &budget); err != nil {
			errs = append(errs, located(err))
		}
	}
	return errs
}
