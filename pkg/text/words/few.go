// Package words shortens lists, gathers notes and suggests spellings, for messages.
package words

import (
	"fmt"
	"strings"
)

// Few names the first five subjects, and counts the others.
func Few(subjects []string) string { return FewOf(subjects, len(subjects)) }

// FewOf is Few for the first subjects of a total.
func FewOf(subjects []string, total int) string { return first(5, subjects, total) }

// Some names the first three, for the middle of a sentence.
func Some(subjects []string) string { return first(3, subjects, len(subjects)) }

func first(shown int, subjects []string, total int) string {
	subjects = subjects[:min(len(subjects), shown)]
	if total <= len(subjects) {
		return strings.Join(subjects, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(subjects, ", "), total-len(subjects))
}
