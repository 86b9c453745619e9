package health

import (
	"regexp"
	"strings"
)

const maxErrorLength = 1000

// quotingErrors are the kinds of Kubernetes field error that quote a value.
var quotingErrors = regexp.MustCompile(`(Invalid value|Unsupported value|Duplicate value|Not found): `)

// withoutValues keeps the fields and causes of a member's error, and drops the
// values that it quotes, which may be a whole pod template.
func withoutValues(message string) string {
	var kept strings.Builder
	for {
		found := quotingErrors.FindStringSubmatchIndex(message)
		if found == nil {
			break
		}
		kept.WriteString(message[:found[3]])
		message = message[found[1]:]
		message = message[valueLength(message):]
	}
	// Further lines are diffs.
	line, _, _ := strings.Cut(kept.String()+message, "\n")
	if len(line) > maxErrorLength {
		line = strings.ToValidUTF8(line[:maxErrorLength], "") + "…"
	}
	return line
}

// valueLength measures the Go or JSON literal at the start of text.
func valueLength(text string) int {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[' || c == '(':
			depth++
		case depth > 0 && (c == '}' || c == ']' || c == ')'):
			depth--
		case depth == 0 && (c == ':' || c == ',' || c == ']'):
			return i
		}
	}
	return len(text)
}
