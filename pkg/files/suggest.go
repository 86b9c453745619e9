package files

import (
	"iter"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns "; did you mean X?" for the known word nearest to a misspelt
// one, or nothing if none is near.
func Suggest(word string, known iter.Seq[string]) string {
	const longestWord, furthest = 100, 3
	if len(word) > longestWord {
		return ""
	}
	suggestion, nearest := "", min(furthest, len(word)/3)+1
	for _, candidate := range slices.Sorted(known) {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if distance < nearest {
			suggestion, nearest = "; did you mean "+candidate+"?", distance
		}
	}
	return suggestion
}
