// Package notes gathers what an answer assumed or left out, so that each thing
// is said once, however many objects it is about.
package notes

import (
	"fmt"
	"slices"
	"strings"
)

// shown is how many subjects a line names.
const shown = 5

// List holds texts and what each is about. The zero value is ready to use.
type List struct {
	texts    []string
	subjects map[string][]string
}

// Add records that text holds for subject.
func (l *List) Add(text, subject string) {
	if l.subjects == nil {
		l.subjects = map[string][]string{}
	}
	if l.subjects[text] == nil {
		l.texts = append(l.texts, text)
	}
	l.subjects[text] = append(l.subjects[text], subject)
}

// Lines returns one line for each text, in the order of their first use.
func (l *List) Lines() []string {
	var lines []string
	for _, text := range l.texts {
		lines = append(lines, text+": "+Few(slices.Compact(slices.Clone(l.subjects[text]))))
	}
	return lines
}

// Few names the first few subjects, and counts the others.
func Few(subjects []string) string { return FewOf(subjects, len(subjects)) }

// FewOf is Few for the first subjects of a total.
func FewOf(subjects []string, total int) string {
	subjects = subjects[:min(len(subjects), shown)]
	if total <= len(subjects) {
		return strings.Join(subjects, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(subjects, ", "), total-len(subjects))
}
