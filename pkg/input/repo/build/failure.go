package build

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/karmada-prism/prism/pkg/input/files"
)

var placeInError = regexp.MustCompile(`([^\s():"]+/templates/[^\s():"]+):(\d+)`)

// failureOf words the error of a chart's template. Any of its values may be a secret, so it shows none.
func failureOf(err error, written map[string]string, c *chart.Chart, values map[string]any) *Failure {
	const shortestSecret, longest = 4, 400
	cause, texts := err.Error(), stringsIn([]any{values, c.Values})
	failure := &Failure{LacksValues: strings.HasPrefix(cause, "execution error at")}
	if found := placeInError.FindStringSubmatch(cause); found != nil {
		failure.At.File = written[found[1]]
		failure.At.Line, _ = strconv.Atoi(found[2]) // They are digits.
	}
	slices.SortFunc(texts, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, text := range texts {
		if len(text) >= shortestSecret && strings.Contains(cause, text) && !isWritten(c, text) {
			cause = strings.ReplaceAll(cause, text, "…")
		}
	}
	// The chart's authors wrote what required and fail say.
	if failure.Cause = strings.Join(strings.Fields(cause), " "); !failure.LacksValues {
		failure.Cause = files.WithoutInput(cause)
	}
	// An include that calls itself is named once for each call.
	if runes := []rune(failure.Cause); len(runes) > longest {
		failure.Cause = string(runes[:longest/2]) + " … " + string(runes[len(runes)-longest/2:])
	}
	return failure
}

func stringsIn(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, entry := range value {
			texts = append(texts, stringsIn(entry)...)
		}
	case map[string]any:
		for _, entry := range value {
			texts = append(texts, stringsIn(entry)...)
		}
	}
	return texts
}
