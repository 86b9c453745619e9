package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

const maxProblems = 200

// problems returns one for each cause of the findings: clusters that are down, and then the worst and the widest.
func problems(findings []Finding, views []prism.EffectiveBinding) (all []prism.Problem) {
	at := map[string]int{}
	for _, f := range findings {
		id := problemID(f.Resource, f.Finding)
		if _, listed := at[id]; !listed {
			at[id], all = len(all), append(all, prism.Problem{ID: id, Finding: f.Finding, Resource: atFault(f.Resource, f.Finding)})
		}
		all[at[id]].Findings++
	}
	for i := range views {
		for _, id := range ProblemsOf(&views[i]) {
			if p, listed := at[id]; listed {
				all[p].Objects++
			}
		}
	}
	place := func(p prism.Problem) int {
		if isOutage(p.Finding) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(all, func(a, b prism.Problem) int {
		return cmp.Or(place(a)-place(b), worstFirst(a.Finding, b.Finding), cmp.Compare(b.Objects, a.Objects))
	})
	return all
}

// ProblemsOf returns the IDs of the problems that a view shows.
func ProblemsOf(view *prism.EffectiveBinding) (ids []string) {
	for _, f := range view.Status.Findings {
		if id := problemID(view.Spec.Resource, f); !f.Ignored && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// atFault returns what to look at for a finding. Karmada writes bindings and Works, so their template answers for them.
func atFault(subject prism.ObjectReference, f prism.Finding) prism.ObjectReference {
	if f.Details == nil || model.KeyFor(f.Details.Object).Group == workv1alpha2.GroupName {
		return subject
	}
	return f.Details.Object
}

// problemID is equal for findings with one cause. That is one field of a policy, a cluster or another object that
// they share, or else objects of one kind and namespace saying the same of themselves.
func problemID(subject prism.ObjectReference, f prism.Finding) string {
	fault := model.KeyFor(atFault(subject, f))
	cause := fault.String()
	switch {
	case fault == model.KeyFor(subject) && fault.Group != policyv1alpha1.GroupName && !isOutage(f):
		cause = fault.Kind + "|" + fault.Namespace + "|" + gist(f.Message, fault.Name)
	case f.Details != nil:
		cause += "|" + f.Details.Field
	}
	digest := sha256.Sum256([]byte(f.Reason + "|" + string(f.Severity) + "|" + cause))
	return hex.EncodeToString(digest[:8])
}

// gist returns the words of a message, less its object's name and its figures.
func gist(message, name string) string {
	parts := strings.FieldsFunc(message, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`/"(),;`, r) })
	return strings.Join(slices.DeleteFunc(parts, func(word string) bool {
		word = strings.TrimRight(word, ".:")
		return word == name || strings.Trim(word, "0123456789") == ""
	}), " ")
}
