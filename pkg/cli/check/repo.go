package check

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Environment is the outcome for one of a repository.
type Environment struct {
	Name     string        `json:"name"`
	Sources  []string      `json:"sources"`
	Verdict  prism.Verdict `json:"verdict"`
	Objects  int           `json:"objects"`
	Policies int           `json:"policies"`
}

// checkRepo checks each environment by itself, and lists what several have in common once.
func checkRepo(ctx context.Context, from *session.Source, labels string, failOn int) (*Report, error) {
	if err := from.CheckRepo(); err != nil {
		return nil, err
	}
	tree, err := from.ReadRepo(ctx)
	if err != nil {
		return nil, err
	}
	environments, err := from.Environments(tree, nil)
	if err != nil {
		return nil, err
	}
	defer from.TellNotes()
	filter := connect.Filter{Labels: labels}
	if !from.AllNamespaces {
		filter.Namespace = from.GivenNamespace()
	}
	all, listed := &Report{Findings: []Finding{}}, map[sameness]int{}
	idle := idleRules{busy: sets.New[model.Key]()}
	for i, e := range environments {
		from.Announce(e, i+1, len(environments))
		one, err := checkEnvironment(ctx, from, e, filter, failOn)
		if err != nil {
			return nil, err
		}
		idle.take(one, from.Files.Documents)
		one.judge(failOn)
		all.Environments = append(all.Environments, Environment{e.Name, e.Sources, one.Verdict, one.Objects, one.Policies})
		all.Objects, all.Policies, all.Ignored = all.Objects+one.Objects, all.Policies+one.Policies, all.Ignored+one.Ignored
		all.Gaps = verdict.Merge(all.Gaps, one.Gaps)
		all.Assumptions = sets.List(sets.New(all.Assumptions...).Insert(one.Assumptions...))
		for _, f := range one.Findings {
			// One template may give several objects, and each keeps its finding.
			same := samenessOf(f)
			for at, is := listed[same]; is && slices.Contains(all.Findings[at].Environments, e.Name); at, is = listed[same] {
				same.repeat++
			}
			if _, is := listed[same]; !is {
				listed[same], all.Findings = len(all.Findings), append(all.Findings, f)
			}
			all.Findings[listed[same]].Environments = append(all.Findings[listed[same]].Environments, e.Name)
		}
	}
	all.Findings = append(all.Findings, idle.everywhere()...)
	if all.judge(failOn); all.Objects+all.Policies == 0 && all.Verdict == prism.VerdictPass && failOn <= prism.SeverityError.Rank() {
		return nil, errors.New("there is nothing to check: the environments have no policy and no object in view")
	}
	return all, nil
}

// sameness is equal for one fault in two environments, whose objects may differ in namespace and name.
type sameness struct {
	reason, message string
	at              position
	repeat          int
}

func samenessOf(f Finding) sameness {
	objects := []prism.ObjectReference{f.Resource}
	if f.Details != nil {
		objects = append(append(objects, f.Details.Object), f.Details.Related...)
	}
	parts := strings.FieldsFunc(f.Message, func(r rune) bool { return strings.ContainsRune(` /,;:"()`, r) })
	return sameness{reason: f.Reason, at: f.Source, message: strings.Join(slices.DeleteFunc(parts, func(word string) bool {
		word = strings.TrimSuffix(word, ".")
		return slices.ContainsFunc(objects, func(o prism.ObjectReference) bool { return word == o.Namespace || word == o.Name })
	}), " ")}
}

// checkEnvironment has the errors of its files among the findings, so that they spoil no other.
func checkEnvironment(
	ctx context.Context, from *session.Source, e *repo.Environment, filter connect.Filter, failOn int,
) (*Report, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	report := &Report{}
	answers, faults := from.LoadEnvironment(ctx, e, from.ReadEnvironment(e), files.Reading{})
	if faults == nil {
		var err error
		if report, err = Check(ctx, answers, &from.Files, filter, failOn); err != nil {
			return nil, err
		}
		faults = from.Files.Err
	} else if !files.IsOfFiles(faults) {
		return nil, faults
	}
	report.Findings = foldReleases(report.Findings)
	for _, err := range files.Errors(faults) {
		located := files.Located(err)
		s := located.Subject
		report.Findings = append(report.Findings, Finding{
			Finding:  prism.Finding{Reason: finding.InvalidInput.Code, Severity: prism.SeverityError, Message: located.Cause},
			Resource: prism.ObjectReference{Kind: strings.Trim(s.Kind, files.AnyKind), Namespace: s.Namespace, Name: s.Name},
			Source:   position{files.Position{File: located.File, Line: located.Line}},
		})
	}
	return report, nil
}

// foldReleases lists the unselected parts of a Helm release at the first of them. A chart may have dozens.
func foldReleases(findings []Finding) (folded []Finding) {
	first, others := map[string]int{}, map[int][]string{}
	for _, f := range findings {
		if chart, _, _ := strings.Cut(filepath.ToSlash(f.Source.File), "templates/"); f.Reason == finding.ReleasePartUnselected.Code {
			if at, listed := first[chart]; listed {
				others[at] = append(others[at], f.subject())
				continue
			}
			first[chart] = len(folded)
		}
		folded = append(folded, f)
	}
	for at, names := range others {
		folded[at].Message += " The same holds for " + words.Few(names) + "."
	}
	return folded
}
