package redact

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-prism/prism/pkg/model"
)

const maxErrorLength = 1000

// Error returns someone else's error text about a template as anyone who sees
// its view or its Events may read it. That is the text of the API server, a
// member, a webhook, a script or Karmada. Applying it twice changes nothing.
//
// About a Secret, none of the text is passed on, and a cause that is recognized
// is told in Prism's own words. Any other text loses the values that it quotes.
// For the text of a Work, about must come from Source.
func Error(about model.Key, text string) string {
	switch {
	case text == "":
		return ""
	case IsSecret(about):
		return secretCause(text)
	}
	return withoutValues(text)
}

// Refusal returns the refusal of an object that the caller sent. The caller may
// know a Secret's keys, but it can quote values of the stored Secret, and is
// likely to end up in a CI log.
func Refusal(object model.Key, err error) error {
	if err == nil || !IsSecret(object) {
		return err
	}
	var refusal *apierrors.StatusError
	if !errors.As(err, &refusal) {
		return errors.New(withoutValues(err.Error()))
	}
	status := refusal.ErrStatus.DeepCopy()
	status.Message = withoutValues(status.Message)
	if status.Details != nil {
		for i, cause := range status.Details.Causes {
			status.Details.Causes[i].Message = withoutValues(cause.Message)
		}
	}
	return &apierrors.StatusError{ErrStatus: *status}
}

const (
	causeWithheld   = "the cause is withheld for a Secret"
	detailsWithheld = " (details are withheld for a Secret)"
)

// knownCause is a cause that a text gives if it has the sign.
type knownCause struct{ sign, cause string }

// knownCauses are in order of precedence.
var knownCauses = []knownCause{
	{"already exists in the cluster", "it already exists in the cluster, and Karmada does not manage it there"},
	{"failed calling webhook", "an admission webhook could not be called"},
	{"admission webhook", "an admission webhook denied it"},
	{"ValidatingAdmissionPolicy", "an admission policy denied it"},
	{"exceeded quota", "a quota is used up"},
	{"is being terminated", "its namespace is being deleted"},
	{"field is immutable", "a field is immutable"},
	{"illegal base64", "a value is not base64"},
	{"Required value", "a required key or field is missing"},
	{"Too long", "it is too large"},
	{"too large", "it is too large"},
	{" is invalid", "it is invalid"},
	{"is forbidden", "the request is forbidden"},
	{"the object has been modified", "it was changed in the meantime"},
	{"not found", "it or its namespace was not found"},
	{"connection refused", "the server cannot be reached"},
	{"deadline exceeded", "it timed out"},
}

func secretCause(text string) string {
	i := slices.IndexFunc(knownCauses, func(known knownCause) bool { return text == known.cause+detailsWithheld })
	if i < 0 {
		i = slices.IndexFunc(knownCauses, func(known knownCause) bool { return strings.Contains(text, known.sign) })
	}
	if i < 0 {
		return causeWithheld
	}
	return knownCauses[i].cause + detailsWithheld
}

// valueStart finds where a text quotes content: after the kinds of Kubernetes
// field error that do, and at a JSON object, a Go struct or map, or an image
// that Karmada's overrider cannot parse.
var valueStart = regexp.MustCompile(`((?:Invalid value|Unsupported value|Duplicate value|Not found): )` +
	`|\{|\bmap\[|\bvalue\(`)

// withoutValues keeps the fields and causes of an error, and masks the values
// that it quotes, which may be a whole pod template.
func withoutValues(text string) string {
	var kept strings.Builder
	for {
		found := valueStart.FindStringSubmatchIndex(text)
		if found == nil {
			break
		}
		// A field error's value starts after the match, and a literal with it.
		start, isLiteral := found[1], found[2] < 0
		if isLiteral {
			start = found[0]
		}
		// Kubernetes leaves the value out of its errors about a Job's status, so these words are the cause.
		if !isLiteral && strings.HasPrefix(text[start:], "cannot set ") {
			kept.WriteString(text[:start])
			text = text[start:]
			continue
		}
		kept.WriteString(text[:start] + Masked)
		text = text[start+valueLength(text[start:], isLiteral):]
	}
	// Further lines are diffs and stack traces.
	line, _, _ := strings.Cut(kept.String()+text, "\n")
	if len(line) > maxErrorLength {
		line = strings.ToValidUTF8(line[:maxErrorLength], "") + "…"
	}
	return line
}

// valueLength measures the Go or JSON value at the start of text. A literal ends
// with its closing bracket, and any other value at the next separator.
func valueLength(text string, isLiteral bool) int {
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
		case depth == 1 && isLiteral && (c == '}' || c == ']' || c == ')'):
			return i + 1
		case depth > 0 && (c == '}' || c == ']' || c == ')'):
			depth--
		case depth == 0 && (c == ':' || c == ',' || c == ']'):
			return i
		}
	}
	return len(text)
}
