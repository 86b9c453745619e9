package build

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

var placeInError = regexp.MustCompile(`([^\s():"]+/templates/[^\s():"]+):(\d+)`)

var (
	wordInError = regexp.MustCompile(`[^\s():"]+/templates/[^\s():"]+(:\d+)+|[^\s"'<>():,.{}\[\];]+`)
	// helmsWords are those of the errors of Helm and of Go's templates.
	helmsWords = strings.Fields(`a action args associated at bad bool calling can character comparison defined during end EOF error
		evaluate evaluating execute executing execution expected field float64 for function got gotpl has in include incompatible
		index int int64 interface invalid iterate map missing name nested nil no not number of operand out over parse pointer quoted
		range reference rendering string t template to tpl type types unable unclosed undefined unexpected unterminated untyped value
		variable want with wrong`)
)

// failureOf words the error of a chart's template. Any value may be a secret, so it keeps only the words of Helm and
// of the templates.
func failureOf(err error, written map[string]string, c *chart.Chart) *Failure {
	const longest = 400
	failure := &Failure{LacksValues: strings.HasPrefix(err.Error(), "execution error at")}
	if found := placeInError.FindStringSubmatch(err.Error()); found != nil {
		failure.At.File = written[found[1]]
		failure.At.Line, _ = strconv.Atoi(found[2]) // They are digits.
	}
	failure.Cause = wordInError.ReplaceAllStringFunc(strings.Join(strings.Fields(err.Error()), " "), func(word string) string {
		if name, _, _ := strings.Cut(word, ":"); slices.Contains(helmsWords, word) || isWritten(c, name) {
			return word
		}
		return "…"
	})
	// An include that calls itself is named once for each call.
	if runes := []rune(failure.Cause); len(runes) > longest {
		failure.Cause = string(runes[:longest/2]) + " … " + string(runes[len(runes)-longest/2:])
	}
	return failure
}
