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
	"github.com/karmada-prism/prism/pkg/engine/report"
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
	views := report.Views{Bindings: bindings, Matches: matches, Gaps: ofLists(), Everywhere: filter == connect.Filter{}}
	if views.NeedsClusters() {
		if views.Clusters, err = answers.Clusters(ctx); err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
	}
	assumed := sets.New[string]()
	for i := range bindings {
		assumed.Insert(bindings[i].Status.Assumptions...)
	}
	findings, ignored := views.Findings()
	outcome := &Report{
		Objects: len(bindings), Policies: len(matches), Findings: []Finding{}, Ignored: ignored,
		Assumptions: sets.List(assumed), Gaps: views.GapsInCheck(failOn),
	}
	for _, found := range findings {
		f := Finding{Finding: found.Finding, Resource: found.Resource}
		f.Source.Position = positionOf(read, f)
		outcome.Findings = append(outcome.Findings, f)
	}
	outcome.Findings = append(outcome.Findings, unreadPolicies(read.Omitted)...)
	outcome.judge(failOn)
	return outcome, nil
}

// judge sorts the findings, and gives the verdict.
func (r *Report) judge(failOn int) {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	r.Verdict = verdict.Of(len(r.Findings) > 0 && r.Findings[0].Severity.Rank() >= failOn, r.Gaps)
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
