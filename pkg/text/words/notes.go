package words

import "slices"

// Notes gathers what an answer assumed or left out, so that each thing is said once, however many objects it is about.
// The zero value is ready to use.
type Notes struct {
	texts    []string
	subjects map[string][]string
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

// Lines returns one line for each text, in the order of their first use.
func (l *Notes) Lines() []string {
	var lines []string
	for _, text := range l.texts {
		lines = append(lines, text+": "+Few(slices.Compact(slices.Clone(l.subjects[text]))))
	}
	return lines
}
