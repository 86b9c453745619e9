// Package finding holds the stable reasons of findings, and makes a finding from
// its facts: the object at fault, the others concerned, clusters and a field.
package finding

import (
	"iter"
	"maps"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// Reason is a kind of finding.
type Reason struct {
	Code     string
	Severity prism.Severity
	// Cause and Fix are Markdown. The manual's tables are generated from them.
	Cause, Fix string
	Section    Section
	atPolicy   bool
}

// Section is the heading in docs/findings.md under which a reason is listed.
type Section string

// All lists every reason.
var All []Reason

var byCode = map[string]Reason{}

func (s Section) define(code string, severity prism.Severity, cause, fix string) Reason {
	return register(Reason{Code: code, Severity: severity, Cause: cause, Fix: fix, Section: s})
}

func (s Section) defineAtPolicy(code string, severity prism.Severity, cause, fix string) Reason {
	return register(Reason{Code: code, Severity: severity, Cause: cause, Fix: fix, Section: s, atPolicy: true})
}

func register(reason Reason) Reason {
	All, byCode[reason.Code] = append(All, reason), reason
	return reason
}

// ListedAtPolicy reports whether a reason stands for one mistake in a policy,
// which a list shows once and not for each object that it reaches.
func ListedAtPolicy(reason string) bool { return byCode[reason].atPolicy }

// Codes yields the code of every reason.
func Codes() iter.Seq[string] { return maps.Keys(byCode) }

// OneOf returns a test for the findings that have one of some reasons.
func OneOf(reasons ...Reason) func(prism.Finding) bool {
	return func(f prism.Finding) bool { return slices.Contains(reasons, byCode[f.Reason]) }
}
