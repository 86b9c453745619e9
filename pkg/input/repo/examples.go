package repo

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/input/files"
)

// A folder that is only called "test" is as often an environment, and a "docs" further down an application.
var examplesFolder = regexp.MustCompile(`^((.*?/)?(examples?|samples|tests?/(e2e|conformance|integration))|docs|e2e|sample)/`)

// examplesOf returns the folder of examples or tests that a unit lies in, or nothing.
func examplesOf(unit string) string { return examplesFolder.FindString(unit + "/") }

// onSideOf keeps those that lie in the same folder of examples as a unit, or like it in none, if there are any such.
// A selector for a namespace of its own means all that is in it.
func onSideOf(u *unit, s selector, some []held) []held {
	if s.name == "" && s.namespace != "" && s.namespace != "default" {
		return some
	}
	isOutside := func(h held) bool { return examplesOf(h.by.name) != examplesOf(u.name) }
	if beside := slices.DeleteFunc(slices.Clone(some), isOutside); len(beside) > 0 {
		return beside
	}
	return some
}

// sampleClusters returns its Clusters if they only show what one looks like: they are examples, and its policies
// name only others.
func (e *Environment) sampleClusters() sets.Set[*files.Document] {
	named, samples := sets.New[string](), sets.New[*files.Document]()
	for _, u := range e.units {
		for _, s := range u.sources {
			for _, d := range s.Documents {
				if isPlacing(d.Subject()) {
					visitTexts(d.Object["spec"], "", "", func(_, field, text string) {
						if field == "clusterNames" {
							named.Insert(text)
						}
					})
				}
			}
		}
	}
	for _, cluster := range e.clusters() {
		if !cluster.isExample || len(named) == 0 || named.Has(cluster.Name) {
			return nil
		}
		samples.Insert(cluster.document)
	}
	return samples
}
