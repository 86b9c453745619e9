// Package report sums up views: what is wrong, what is due, and how the rules stand. The plugin prints these
// answers, and the API serves them.
package report

import (
	"cmp"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
)

// Views are what a report is made from.
type Views struct {
	Bindings []prism.EffectiveBinding
	Matches  []prism.PolicyMatch
	// Clusters are absent for a caller who may not read them.
	Clusters []prism.EffectiveCluster
	// Gaps are those of the lists.
	Gaps []prism.Gap
	// Everywhere is set if no namespace or selector has narrowed them.
	Everywhere bool
}

// Finding is a finding, and the object, policy or cluster that it is listed at.
type Finding struct {
	prism.Finding
	Resource prism.ObjectReference
}

// Findings returns those that a check lists, worst first, and counts those that an annotation silences.
func (v *Views) Findings() (findings []Finding, ignored int) {
	all := v.withOutages(foldFindings(v.Bindings, v.Matches))
	findings = slices.DeleteFunc(all, func(f Finding) bool { return f.Ignored })
	slices.SortStableFunc(findings, func(a, b Finding) int { return worstFirst(a.Finding, b.Finding) })
	return findings, len(all) - len(findings)
}

func worstFirst(a, b prism.Finding) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) }

// Check returns the report of that name, which fails for an error.
func (v *Views) Check() prism.PropagationReportStatus {
	findings, ignored := v.Findings()
	check := &prism.CheckReport{Policies: int32(len(v.Matches)), Ignored: int32(ignored)}
	for _, f := range findings {
		switch f.Severity {
		case prism.SeverityError:
			check.Errors++
		case prism.SeverityWarning:
			check.Warnings++
		default:
			check.Infos++
		}
	}
	check.States, check.Healths = census(v.Bindings)
	check.Problems, check.FurtherProblems = atMost(maxProblems, problems(findings, v.Bindings))
	gaps := v.GapsInCheck(prism.SeverityError.Rank())
	return prism.PropagationReportStatus{
		Verdict: verdict.Of(check.Errors > 0, gaps), Gaps: gaps, Objects: int32(len(v.Bindings)), Check: check,
	}
}

// atMost returns the first of a list, and counts the rest.
func atMost[T any](n int, list []T) (first []T, further int32) {
	n = min(n, len(list))
	return list[:n], int32(len(list) - n)
}

// GapsInCheck returns the gaps that could hide a finding with at least the rank failOn.
func (v *Views) GapsInCheck(failOn int) []prism.Gap {
	if failOn > prism.SeverityError.Rank() {
		return nil
	}
	gaps := slices.Clone(v.Gaps)
	for i := range v.Bindings {
		if status := &v.Bindings[i].Status; failOn == prism.SeverityError.Rank() {
			gaps = append(gaps, verdict.OnOutcome(status)...)
		} else {
			gaps = append(gaps, status.Gaps...)
		}
	}
	for i := range v.Matches {
		gaps = append(gaps, v.Matches[i].Status.Gaps...)
	}
	return verdict.Merge(gaps)
}

// NeedsClusters reports whether the views of clusters would add to the findings.
func (v *Views) NeedsClusters() bool {
	return v.Everywhere || slices.ContainsFunc(v.Bindings, func(view prism.EffectiveBinding) bool {
		return slices.ContainsFunc(view.Status.Findings, isOutage)
	})
}

func isOutage(f prism.Finding) bool {
	return f.Reason == finding.ClusterNotReady.Code && f.Details != nil
}

// withOutages lists each cluster that is not ready once, at that cluster, in place of what each of its objects
// says. The cluster's own view also names what is at stake. With Everywhere, that covers the clusters that have
// none of the objects.
func (v *Views) withOutages(findings []Finding) []Finding {
	var outages, others []Finding
	find := func(cluster string) int {
		return slices.IndexFunc(outages, func(f Finding) bool { return f.Resource.Name == cluster })
	}
	for _, f := range findings {
		switch {
		case !isOutage(f.Finding):
			others = append(others, f)
		case find(f.Details.Object.Name) < 0:
			outages = append(outages, Finding{Finding: f.Finding, Resource: f.Details.Object})
		}
	}
	for c := range v.Clusters {
		view := &v.Clusters[c]
		for _, f := range view.Status.Findings {
			if i := find(view.Name); i >= 0 {
				outages[i].Finding = f
			} else if v.Everywhere {
				outages = append(outages, Finding{Finding: f, Resource: view.Spec.Cluster})
			}
		}
	}
	return append(outages, others...)
}
