package check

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
	idle := idleSelectors(matches)
	for i := range bindings {
		view := &bindings[i]
		objects[view.Spec.Resource] = view.Status.Findings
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
			if !spentSummary(f, status.Objects, objects) {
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

// spentSummary reports whether a policy's finding only sums up those of its objects: errors, which the check has
// anyway, or skips that are ignored.
func spentSummary(
	summary prism.Finding, objects []prism.MatchedObject, findings map[prism.ObjectReference][]prism.Finding,
) (spent bool) {
	for _, object := range objects {
		failing := object.Held && (object.State == prism.StateFailed || object.State == prism.StateBlocked)
		for _, f := range findings[object.Resource] {
			switch {
			case summary.Reason == finding.ObjectsFailing.Code && failing && f.Severity == prism.SeverityError:
				return true
			case summary.Reason != finding.Skipped.Code || f.Reason != summary.Reason:
			case !f.Ignored && !listedAtPolicy(f):
				return false
			default:
				spent = true
			}
		}
	}
	return spent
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
