package words

import (
	"slices"
	"strings"
)

// Notes gathers what an answer assumed or left out, so that each thing is said once, however many objects it is about.
// The zero value is ready to use.
type Notes struct {
	texts    []string
	subjects map[string][]string
	// whole are the texts whose subjects are all listed.
	whole []string
}

// Add records that text holds for subject.
func (l *Notes) Add(text, subject string) {
	if l.subjects == nil {
		l.subjects = map[string][]string{}
	}
	if l.subjects[text] == nil {
		l.texts = append(l.texts, text)
	}
	l.subjects[text] = append(l.subjects[text], subject)
}

// AddWhole is Add for subjects of which the reader must see every one.
func (l *Notes) AddWhole(text string, subjects ...string) {
	l.whole = append(l.whole, text)
	for _, subject := range subjects {
		l.Add(text, subject)
	}
}

// AddAll records what another has.
func (l *Notes) AddAll(other Notes) {
	l.whole = append(l.whole, other.whole...)
	for _, text := range other.texts {
		for _, subject := range other.subjects[text] {
			l.Add(text, subject)
		}
	}
}

// Lines returns one line for each text, in the order of their first use.
func (l *Notes) Lines() []string {
	var lines []string
	for _, text := range l.texts {
		seen := map[string]bool{}
		subjects := slices.DeleteFunc(slices.Clone(l.subjects[text]), func(subject string) bool {
			repeated := seen[subject]
			seen[subject] = true
			return repeated
		})
		if slices.Contains(l.whole, text) {
			lines = append(lines, text+": "+strings.Join(subjects, ", "))
		} else {
			lines = append(lines, text+": "+Few(subjects))
		}
	}
	return lines
}
