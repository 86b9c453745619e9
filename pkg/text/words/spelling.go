package words

import (
	"iter"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known word that is fewest edits away, whatever the case of
// its letters. It returns nothing if that takes more than furthest edits.
func Nearest(word string, known iter.Seq[string], furthest int) string {
	const longestWord = 100
	if len(word) > longestWord {
		return ""
	}
	nearest, edits := "", furthest+1
	for _, candidate := range slices.Sorted(known) {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); distance < edits {
			nearest, edits = candidate, distance
		}
	}
	return nearest
}

// IsPlaceholder reports whether a name in a file has yet to be filled in.
func IsPlaceholder(name string) bool { return strings.ContainsAny(name, "${<") }

// Suggest returns "; did you mean X?" for the known word nearest to a misspelt
// one, or nothing if none is near.
func Suggest(word string, known iter.Seq[string]) string {
	const furthest = 3
	if nearest := Nearest(word, known, min(furthest, len(word)/3)); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}
