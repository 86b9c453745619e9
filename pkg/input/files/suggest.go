package files

import (
	"iter"

	"github.com/karmada-prism/prism/pkg/spelling"
)

// Suggest returns "; did you mean X?" for the known word nearest to a misspelt
// one, or nothing if none is near.
func Suggest(word string, known iter.Seq[string]) string {
	const furthest = 3
	if nearest := spelling.Nearest(word, known, min(furthest, len(word)/3)); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}
