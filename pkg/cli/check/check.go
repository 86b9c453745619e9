package check

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/connect/offline"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
)

// Report is the outcome of a check.
type Report struct {
	Verdict prism.Verdict `json:"verdict"`
	Gaps    []prism.Gap   `json:"gaps,omitempty"`
	// Objects and Policies count what was checked.
	Objects  int `json:"objects"`
	Policies int `json:"policies"`
	// Findings are sorted worst first.
	Findings []Finding `json:"findings"`
	// Ignored counts the findings that an annotation silences. They are not listed.
	Ignored int `json:"ignored,omitempty"`
	// Assumptions are those of all the objects, each once.
	Assumptions []string `json:"assumptions,omitempty"`
	// Environments are those of a repository. The fields above then cover them all.
	Environments []Environment `json:"environments,omitempty"`
	// Err has the errors that kept some or all of the files from being checked.
	Err error `json:"-"`
}

// Finding is a finding and the object or policy that it is about.
type Finding struct {
	prism.Finding
	Resource prism.ObjectReference `json:"resource"`
	// Source is the place of the field at fault, or else of the object, if that came from a file.
	Source position `json:"source,omitzero"`
	// Environments name those of a repository that have it.
	Environments []string `json:"environments,omitempty"`
}

// position is written as FILE:LINE.
type position struct{ files.Position }

func (p position) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// Check fails for a finding whose severity has at least the rank failOn.
func Check(
	ctx context.Context, answers *connect.Client, read *offline.Files, filter connect.Filter, failOn int,
) (*Report, error) {
	asking, ofLists := connect.CollectGaps(ctx)
	bindings, err := answers.Bindings(asking, filter)
	if err != nil {
		return nil, err
	}
	matches, err := answers.Matches(asking, filter)
	if err != nil {
		return nil, err
	}
	report := &Report{Objects: len(bindings), Policies: len(matches), Findings: []Finding{}}
	assumed := sets.New[string]()
	for i := range bindings {
		assumed.Insert(bindings[i].Status.Assumptions...)
	}
	report.Assumptions = sets.List(assumed)
	findings, err := withOutages(ctx, answers, foldFindings(bindings, matches), filter == connect.Filter{})
	if err != nil {
		return nil, err
	}
	for _, f := range findings {
		if f.Ignored {
			report.Ignored++
			continue
		}
		f.Source.Position = positionOf(read, f)
		report.Findings = append(report.Findings, f)
	}
	report.Findings = append(report.Findings, unreadPolicies(read.Omitted)...)
	report.Gaps = gapsInCheck(ofLists(), bindings, matches, failOn)
	report.judge(failOn)
	return report, nil
}

// judge sorts the findings, and gives the verdict.
func (r *Report) judge(failOn int) {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	r.Verdict = verdict.Of(len(r.Findings) > 0 && r.Findings[0].Severity.Rank() >= failOn, r.Gaps)
}

// gapsInCheck returns the gaps that could hide a finding with at least the rank failOn.
func gapsInCheck(gaps []prism.Gap, bindings []prism.EffectiveBinding, matches []prism.PolicyMatch, failOn int) []prism.Gap {
	if failOn > prism.SeverityError.Rank() {
		return nil
	}
	for i := range bindings {
		if status := &bindings[i].Status; failOn == prism.SeverityError.Rank() {
			gaps = append(gaps, verdict.OnOutcome(status)...)
		} else {
			gaps = append(gaps, status.Gaps...)
		}
	}
	for i := range matches {
		gaps = append(gaps, matches[i].Status.Gaps...)
	}
	return verdict.Merge(gaps)
}

// positionOf returns the place of the field at fault, or else of the object that has the finding.
func positionOf(read *offline.Files, f Finding) files.Position {
	if f.Details != nil {
		// A rule is not at fault for what violates it.
		if related := f.Details.Related; len(related) > 0 && model.KeyFor(f.Details.Object).GroupKind() == model.RuleKind {
			for _, object := range slices.Backward(related) {
				if at, inFile := read.Position(model.KeyFor(object), ""); inFile {
					return at
				}
			}
		}
		if at, inFile := read.Position(model.KeyFor(f.Details.Object), f.Details.Field); inFile {
			return at
		}
	}
	at, _ := read.Position(model.KeyFor(f.Resource), "")
	return at
}

// unreadPolicies returns a finding for each policy that was skipped, so that CI shows it.
func unreadPolicies(omitted []files.Omission) (findings []Finding) {
	for _, o := range omitted {
		if o.Warning != "" {
			policy := &model.Meta{Key: model.Key{Kind: o.Kind, Name: o.Name}}
			findings = append(findings, Finding{
				Finding:  finding.PolicyUnread.On(policy).Says("%s.", o.Warning),
				Resource: policy.Reference(), Source: position{o.At},
			})
		}
	}
	return findings
}

// withOutages lists each cluster that is not ready once, at that cluster, in place of what each of its objects
// says. The cluster's own view also names what is at stake, for a caller who may read it. With everywhere,
// that covers the clusters that have none of the checked objects.
func withOutages(
	ctx context.Context, answers *connect.Client, findings []Finding, everywhere bool,
) ([]Finding, error) {
	var outages, others []Finding
	find := func(cluster string) int {
		return slices.IndexFunc(outages, func(f Finding) bool { return f.Resource.Name == cluster })
	}
	for _, f := range findings {
		switch {
		case f.Reason != finding.ClusterNotReady.Code || f.Details == nil:
			others = append(others, f)
		case find(f.Details.Object.Name) < 0:
			outages = append(outages, Finding{Finding: f.Finding, Resource: f.Details.Object})
		}
	}
	if len(outages) == 0 && !everywhere {
		return others, nil
	}
	clusters, err := answers.Clusters(ctx)
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	for c := range clusters {
		view := &clusters[c]
		for _, f := range view.Status.Findings {
			if i := find(view.Name); i >= 0 {
				outages[i].Finding = f
			} else if everywhere {
				outages = append(outages, Finding{Finding: f, Resource: view.Spec.Cluster})
			}
		}
	}
	return append(outages, others...), nil
}
