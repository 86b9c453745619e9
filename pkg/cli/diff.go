package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/dryrun"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/settings"
	"github.com/karmada-prism/prism/pkg/model"
)

type diff struct {
	*source
	output             *format
	gate               *gate
	deletions          []string
	basePaths          []string
	baseKustomizations []string
	prune, brief       bool
	failOn             []string
	tool               dryrun.Tool
	// previous, labels and application say what a release has now.
	previous    []string
	labels      *string
	application string
}

func newDiff(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "diff [-f PATH] [--delete TYPE/NAME]",
		Short: "Show what a change would do in every cluster",
		Long: `Show what applying and deleting objects would do in every cluster, risks first.
Nothing is changed.

Exits 0 if there is no difference, 1 if there is one or Prism could not tell, and
2 on an error. With --fail-on, only those risks count as a difference.`,
		Example: `  kubectl prism diff -f change.yaml --delete pp/old
  helm template shop ./chart | kubectl prism diff -f - --prune -l app.kubernetes.io/instance=shop
  kubectl prism diff --reconcile=assist
  kubectl prism diff --offline --base main/ -f branch/ --prune -o markdown`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	d := &diff{source: addSource(s, command, "The objects to apply"), output: addFormat(command, formatMarkdown), gate: addGate(command)}
	flags := command.Flags()
	flags.StringSliceVar(&d.deletions, "delete", nil, "Objects to delete, as TYPE/NAME.")
	flags.StringArrayVar(&d.basePaths, "base", nil, "Compare with these files or this snapshot, not with a server. Implies --offline.")
	flags.StringArrayVar(&d.baseKustomizations, "base-kustomize", nil, "Like --base, for a folder to build with Kustomize.")
	flags.BoolVar(&d.prune, "prune", false, "Take -f and -k as the whole new state: delete what only the base or the release has.")
	flags.StringSliceVar(&d.failOn, "fail-on", nil, "Exit 1 only for these risks: any, "+strings.Join(riskNames(), ", ")+".")
	flags.BoolVar(&d.tool.ServerSide, "server-side", false, "Apply as kubectl apply --server-side does.")
	flags.BoolVar(&d.tool.ForceConflicts, "force-conflicts", false, "With --server-side, take over the fields that others own.")
	flags.StringVar(&d.tool.FieldManager, "field-manager", "", "The field manager of your tool, if it is not the usual one.")
	flags.StringArrayVar(&d.previous, "previous", nil, "The manifests that a release has now, as from helm get manifest. Implies --prune.")
	d.labels = flags.StringP("selector", "l", "", "With --prune, the labels of a release's objects in the namespace.")
	flags.StringVar(&d.application, "argocd-app", "", "The Argo CD application that has the objects now, as NAME or NAMESPACE/NAME. Implies --prune.")
	flags.Lookup(settings.ModeFlag).Usage = "Offline, Prism's mode. On a live control plane, a switch to this mode is part of the change."
	completeFlag(command, "fail-on", cobra.FixedCompletions(riskNames(), cobra.ShellCompDirectiveNoFileComp))
	flags.BoolVar(&d.brief, "brief", false, "Leave out the unified diffs.")
	completeFlag(command, "delete", (&source{session: s, settings: d.settings}).completeTargets)
	command.RunE = func(command *cobra.Command, _ []string) error { return d.run(command.Context()) }
	return command
}

func (d *diff) validate() error {
	hasBase, hasFiles := len(d.basePaths)+len(d.baseKustomizations) > 0, len(d.paths)+len(d.kustomizations) > 0
	hasRelease := len(d.previous) > 0 || *d.labels != "" || d.application != ""
	switch {
	case !hasFiles && len(d.deletions) == 0 && (hasBase || !d.settings.Flags.Changed(settings.ModeFlag)):
		return errors.New("give a change with -f, -k or --delete")
	case !hasBase && (d.offline || d.prune && !hasRelease):
		return errors.New("--offline and --prune need --base: the files to compare with. Live, --prune takes -l, --previous or --argocd-app")
	case hasBase && (hasRelease || d.tool.ServerSide):
		return errors.New("--previous, --selector, --argocd-app and --server-side need a live control plane, so they do not go with --base")
	case *d.labels != "" && !d.prune:
		return errors.New("--selector goes with --prune")
	case d.tool.ForceConflicts && !d.tool.ServerSide:
		return errors.New("--force-conflicts goes with --server-side")
	case (d.prune || hasRelease) && !hasFiles:
		return errors.New("--prune needs -f or -k: the whole new state")
	case slices.Contains(d.paths, files.Stdin) && slices.Contains(slices.Concat(d.basePaths, d.previous), files.Stdin):
		return errors.New("only one of -f, --base and --previous can be standard input")
	}
	for _, name := range d.failOn {
		if !slices.ContainsFunc(append(riskNames(), anyRisk), func(risk string) bool { return strings.EqualFold(risk, name) }) {
			return fmt.Errorf("--fail-on: %q is not one of %s, %s", name, anyRisk, strings.Join(riskNames(), ", "))
		}
	}
	d.offline, d.tool.Release = hasBase, hasRelease
	return nil
}

func (d *diff) run(ctx context.Context) error {
	if err := d.validate(); err != nil {
		return err
	}
	prepare := d.againstServer
	if d.offline {
		prepare = d.againstBase
	}
	answers, c, err := prepare(ctx)
	if err != nil {
		return err
	}
	spec, err := c.spec()
	if err != nil {
		return err
	}
	spec.FailOn = d.failingRisks()
	status, err := answers.Preview(ctx, spec)
	if err != nil {
		return c.locate(err)
	}
	verdict.OnPreview(&status, spec.FailOn, c.gaps...)
	for _, line := range c.notes.Lines() {
		status.Warnings = append(status.Warnings, line+".")
	}
	d.print(&status)
	return d.gate.exit(status.Verdict)
}

const anyRisk = "any"

func riskNames() (names []string) {
	for _, risk := range prism.RiskTypes() {
		names = append(names, string(risk))
	}
	return names
}

func (d *diff) failingRisks() []prism.RiskType {
	return slices.DeleteFunc(prism.RiskTypes(), func(risk prism.RiskType) bool {
		return !slices.ContainsFunc(d.failOn, func(name string) bool {
			return strings.EqualFold(name, anyRisk) || strings.EqualFold(name, string(risk))
		})
	})
}

func (d *diff) print(status *prism.PropagationPreviewStatus) {
	for _, warning := range verdict.OtherWarnings(status.Warnings, status.Gaps) {
		d.errOut.Warn(warning)
	}
	if d.output.value == formatMarkdown {
		d.out.Markdown(status, !d.brief)
	} else if !d.output.printData(d.out, status) {
		d.out.Preview(status, !d.brief)
	}
}

func (d *diff) againstBase(ctx context.Context) (connect.Backend, *change, error) {
	changed := d.read(d.paths, d.kustomizations)
	offline, err := d.load(ctx, d.read(d.basePaths, d.baseKustomizations), changed, d.fileNamespace())
	if err != nil {
		return nil, nil, err
	}
	base, documents := d.files.Documents, d.files.Change
	c, absent := changeFrom(base, documents)
	omittedBefore, omitted := d.files.Omitted, d.files.ChangeOmitted
	// Only a template that the change brings or edits can take an object's place, and then the answer has a gap.
	brought := edited(omittedBefore, omitted, false)
	absent = slices.DeleteFunc(absent, func(key model.Key) bool { return files.MayBecome(brought, key.Kind, key.Name) })
	if d.prune {
		for _, key := range prunable(base, documents, absent, d.files.FromSnapshot) {
			c.remove(base[key].GetAPIVersion(), key)
		}
	} else if unchanged := len(documents) - len(c.apply); len(absent) > 0 && unchanged > len(absent) && !d.files.FromSnapshot {
		d.errOut.Warn(fmt.Sprintf("the base has %s that the change lacks, such as %s; pass --prune if that means deletion", display.Count(len(absent), "object"), absent[0]))
	}
	targets, err := parseTargets(offline, *d.config.Namespace, d.deletions)
	if err != nil {
		return nil, nil, fmt.Errorf("--delete: %w", err)
	}
	for _, t := range targets {
		key, err := t.within(base)
		if err != nil {
			return nil, nil, fmt.Errorf("--delete: %w", err)
		}
		c.remove(base[key].GetAPIVersion(), key)
	}
	if d.files.FromSnapshot {
		c.overMasks(base)
	}
	c.leaveOut(edited(omittedBefore, omitted, d.prune))
	return offline, c, nil
}
