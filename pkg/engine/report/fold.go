package report

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
)

// fault is one error in a policy, which can show in the views of many objects.
type fault struct {
	policy        prism.ObjectReference
	reason, field string
}

// foldFindings returns the findings of the views with one for each cause: an
// error in a policy is listed at that policy, once.
func foldFindings(bindings []prism.EffectiveBinding, matches []prism.PolicyMatch) []Finding {
	var folded []Finding
	listed := map[fault]int{}
	add := func(subject prism.ObjectReference, f prism.Finding) {
		if !listedAtPolicy(f) {
			folded = append(folded, Finding{Finding: f, Resource: subject})
			return
		}
		key := fault{f.Details.Object, f.Reason, f.Details.Field}
		if i, seen := listed[key]; seen {
			folded[i].Details = merged(folded[i].Details, f.Details)
			return
		}
		listed[key] = len(folded)
		folded = append(folded, Finding{Finding: f, Resource: f.Details.Object})
	}
	objects := map[prism.ObjectReference][]prism.Finding{}
	// failing counts the failing objects in the check that each policy holds or overrides.
	failing := map[prism.PolicyReference]int32{}
	idle := idleSelectors(matches)
	for i := range bindings {
		view := &bindings[i]
		objects[view.Spec.Resource] = view.Status.Findings
		if s := &view.Status; fails(s.State) {
			if s.Policy != nil {
				failing[prism.PolicyReference{Kind: s.Policy.Kind, Namespace: s.Policy.Namespace, Name: s.Policy.Name}]++
			}
			for _, override := range s.Overrides {
				failing[override]++
			}
		}
		for _, f := range view.Status.Findings {
			if f.Reason != finding.NearMiss.Code || f.Details == nil || !idle[fault{f.Details.Object, "", f.Details.Field}] {
				add(view.Spec.Resource, f)
			}
		}
	}
	for i := range matches {
		status, policy := &matches[i].Status, matches[i].Spec.Policy
		subject := prism.ObjectReference{
			APIVersion: policyv1alpha1.GroupVersion.String(), Kind: policy.Kind, Namespace: policy.Namespace, Name: policy.Name,
		}
		for _, f := range status.Findings {
			spent := f.Reason == finding.ObjectsFailing.Code && failing[policy] >= status.Failed && hasEachFailure(status.Objects, objects) ||
				f.Reason == finding.Skipped.Code && skipsAreSaid(status.Objects, objects)
			if !spent {
				add(subject, f)
			}
		}
	}
	return folded
}

// idleSelectors returns those that select nothing. The finding that says so names a near miss too.
func idleSelectors(matches []prism.PolicyMatch) map[fault]bool {
	idle := map[fault]bool{}
	for i := range matches {
		for _, f := range matches[i].Status.Findings {
			if f.Details != nil && (f.Reason == finding.SelectorMatchesNothing.Code || f.Reason == finding.SelectorVersionOutdated.Code) {
				idle[fault{f.Details.Object, "", f.Details.Field}] = true
			}
		}
	}
	return idle
}

func listedAtPolicy(f prism.Finding) bool {
	return finding.ListedAtPolicy(f.Reason) && f.Details != nil &&
		f.Details.Object.APIVersion == policyv1alpha1.GroupVersion.String()
}

func fails(state prism.State) bool { return state == prism.StateFailed || state == prism.StateBlocked }

// hasEachFailure reports whether the check has an error of each failing object that a policy lists.
func hasEachFailure(objects []prism.MatchedObject, findings map[prism.ObjectReference][]prism.Finding) bool {
	isError := func(f prism.Finding) bool { return f.Severity == prism.SeverityError }
	return !slices.ContainsFunc(objects, func(object prism.MatchedObject) bool {
		return object.Held && fails(object.State) && !slices.ContainsFunc(findings[object.Resource], isError)
	})
}

// skipsAreSaid reports whether the skips of a policy's objects are all ignored, or listed at the policy already.
func skipsAreSaid(objects []prism.MatchedObject, findings map[prism.ObjectReference][]prism.Finding) (said bool) {
	for _, object := range objects {
		for _, f := range findings[object.Resource] {
			if f.Reason != finding.Skipped.Code {
				continue
			}
			if !f.Ignored && !listedAtPolicy(f) {
				return false
			}
			said = true
		}
	}
	return said
}

func merged(a, b *prism.FindingDetails) *prism.FindingDetails {
	both := *a
	both.Clusters = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Clusters, b.Clusters))))
	both.Related = slices.Clip(a.Related)
	for _, other := range b.Related {
		if !slices.Contains(both.Related, other) {
			both.Related = append(both.Related, other)
		}
	}
	return &both
}
