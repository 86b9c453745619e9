package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/repo"
)

// repoDiff is what a change does to the environments of a repository.
type repoDiff struct {
	Verdict prism.Verdict `json:"verdict"`
	// Environments are those whose objects differ, and Unchanged names the others.
	Environments []environmentDiff `json:"environments"`
	Unchanged    []string          `json:"unchanged,omitempty"`
}

type environmentDiff struct {
	Name string `json:"name"`
	prism.PropagationPreviewStatus
	// Errors are those of its files in the work tree. With any, it has no preview and fails.
	Errors []string `json:"errors,omitempty"`
}

func (d *diff) runOnRepo(ctx context.Context) error {
	environments, remove, err := d.bothRevisions(ctx)
	if err != nil {
		return err
	}
	defer remove()
	all := repoDiff{Environments: []environmentDiff{}}
	var gaps []prism.Gap
	for i, e := range environments {
		if e.IsUnchanged() {
			all.Unchanged = append(all.Unchanged, e.Name)
			continue
		}
		d.Announce(e, i+1, len(environments))
		one, err := d.compareEnvironment(ctx, e)
		if err != nil {
			return err
		}
		all.Environments, gaps = append(all.Environments, one), append(gaps, one.Gaps...)
	}
	d.TellNotes()
	all.Verdict = verdict.Of(slices.ContainsFunc(all.Environments, func(e environmentDiff) bool { return e.Verdict == prism.VerdictFail }), gaps)
	if d.output.Value == formatMarkdown {
		printRepoMarkdown(d.Out, &all, !d.brief)
	} else if !d.output.PrintData(d.Out, all) {
		printRepo(d.Out, &all, !d.brief)
	}
	return d.gate.Exit(all.Verdict)
}

func (d *diff) compareEnvironment(ctx context.Context, e *repo.Environment) (environmentDiff, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	one := environmentDiff{Name: e.Name}
	status, err := d.previewEnvironment(ctx, e)
	if err == nil {
		one.PropagationPreviewStatus = *status
		return one, nil
	}
	if !files.IsOfFiles(err) && !errors.As(err, new(*files.Error)) {
		return one, err
	}
	// The change that mends the base is no failure.
	_, faults := d.LoadEnvironment(ctx, e, e.Read(), files.Reading{})
	for _, fault := range files.Errors(faults) {
		one.Verdict, one.Errors = prism.VerdictFail, append(one.Errors, fault.Error())
	}
	if faults == nil {
		verdict.OnPreview(&one.PropagationPreviewStatus, nil, prism.Gap{
			Reason: prism.GapFileUnread, Remedy: "Check the work tree by itself, and review the change by eye.",
			Message: "The work tree cannot be compared with " + d.baseRef + ": " + d.Reword(files.Errors(err)[0].Error()),
		})
	}
	return one, nil
}

func (d *diff) previewEnvironment(ctx context.Context, e *repo.Environment) (*prism.PropagationPreviewStatus, error) {
	before := e.Before.Read()
	for i := range before.Omitted {
		before.Omitted[i].Message = d.Reword(before.Omitted[i].Message)
	}
	for _, document := range before.Documents {
		document.DefaultNamespace = cmp.Or(document.DefaultNamespace, e.Before.Namespace, d.FileNamespace())
	}
	answers, err := d.LoadEnvironment(ctx, e, before, d.ReadEnvironment(e))
	if err != nil {
		return nil, err
	}
	c, err := d.changeOfFiles(answers)
	if err != nil {
		return nil, err
	}
	if len(e.Sources) > 0 && len(e.Before.Sources) > 0 && !maps.Equal(e.Settings, e.Before.Settings) {
		c.gaps = append(c.gaps, prism.Gap{
			Reason: prism.GapNotSimulated, Message: "Its settings change, and both sides are taken with the new ones.",
			Remedy: "Change the settings by themselves.",
		})
	}
	return d.preview(ctx, answers, c)
}

// OfEnvironment previews the work tree of --repo against a revision, for one environment, and returns its name too.
// Without --env, that is the only one there is, or the only one that changes.
func OfEnvironment(ctx context.Context, from session.Source, baseRef string) (string, *prism.PropagationPreviewStatus, error) {
	d := &diff{Source: &from, baseRef: baseRef}
	environments, remove, err := d.bothRevisions(ctx)
	if err != nil {
		return "", nil, err
	}
	defer remove()
	e, err := theOneOf(environments)
	if err != nil {
		return "", nil, err
	}
	if len(e.Sources) == 0 {
		return "", nil, fmt.Errorf("the change removes %s, which leaves no files to show; see what that does with diff", repo.Label(e.Name))
	}
	one, err := d.compareEnvironment(ctx, e)
	if len(one.Errors) > 0 {
		err = errors.New(strings.Join(one.Errors, "\n"))
	}
	return one.Name, &one.PropagationPreviewStatus, err
}

// theOneOf returns the only environment, or the only one that changes.
func theOneOf(environments []*repo.Environment) (*repo.Environment, error) {
	switch changed := slices.DeleteFunc(slices.Clone(environments), (*repo.Environment).IsUnchanged); {
	case len(environments) == 1:
		return environments[0], nil
	case len(changed) == 1:
		return changed[0], nil
	case len(changed) == 0:
		return nil, fmt.Errorf("no environment changes; pick one with --env: %s", repo.Names(environments))
	default:
		return nil, fmt.Errorf("the change reaches %d environments; pick one with --env: %s", len(changed), repo.Names(changed))
	}
}

// bothRevisions returns the environments, each with its state at --base-ref, which can be read until remove is called.
func (d *diff) bothRevisions(ctx context.Context) (_ []*repo.Environment, remove func(), _ error) {
	tree, err := d.ReadRepo(ctx)
	if err != nil {
		return nil, nil, err
	}
	base, remove, err := tree.Revision(ctx, d.baseRef)
	if err != nil {
		return nil, nil, err
	}
	environments, err := d.Environments(tree, base)
	if err != nil {
		remove()
		return nil, nil, err
	}
	d.prune, d.Reword = true, base.InWorkTree
	return environments, remove, nil
}
