// Package diff shows what a change would do, against files or a control plane.
package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/members"
	"github.com/karmada-prism/prism/pkg/input/settings"
)

type diff struct {
	*session.Source
	output             *session.Format
	gate               *session.Gate
	deletions          []string
	basePaths          []string
	baseKustomizations []string
	baseRef            string
	prune, brief       bool
	readMembers        bool
	memberTimeout      time.Duration
	failOn             []string
	tool               tool
	// previous, labels and application say what a release has now.
	previous    []string
	labels      *string
	application string
}

const formatMarkdown = "markdown"

// NewCommand returns `kubectl prism diff`.
func NewCommand(s *session.Session) *cobra.Command {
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
  kubectl prism diff --repo . --base-ref origin/main -o markdown
  kubectl prism diff --base yesterday.yaml -f today.yaml`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	d := &diff{
		Source: session.AddSource(s, command, "The objects to apply"),
		output: session.AddFormat(command, formatMarkdown), gate: session.AddGate(command),
	}
	flags := command.Flags()
	flags.StringSliceVar(&d.deletions, "delete", nil, "Objects to delete, as TYPE/NAME.")
	flags.StringArrayVar(&d.basePaths, "base", nil, "Compare with these files or this snapshot, not with a server. Implies --offline.")
	flags.StringArrayVar(&d.baseKustomizations, "base-kustomize", nil, "Like --base, for a folder to build with Kustomize.")
	flags.StringVar(&d.baseRef, "base-ref", "", "With --repo, the Git revision to compare the work tree with.")
	flags.BoolVar(&d.prune, "prune", false, "Take -f and -k as the whole new state: delete what only the base or the release has.")
	flags.StringSliceVar(&d.failOn, "fail-on", nil, "Exit 1 only for these risks: any, never, "+strings.Join(riskNames(), ", ")+".")
	flags.BoolVar(&d.tool.ServerSide, "server-side", false, "Apply as kubectl apply --server-side does.")
	flags.BoolVar(&d.tool.ForceConflicts, "force-conflicts", false, "With --server-side, take over the fields that others own.")
	flags.StringVar(&d.tool.FieldManager, "field-manager", "", "The field manager of your tool, if it is not the usual one.")
	flags.StringArrayVar(&d.previous, "previous", nil, "The manifests that a release has now, as from helm get manifest. Implies --prune.")
	d.labels = flags.StringP("selector", "l", "", "With --prune, the labels of a release's objects in the namespace.")
	flags.StringVar(&d.application, "argocd-app", "", "The Argo CD application that has the objects now, as NAME or NAMESPACE/NAME. Implies --prune.")
	flags.Lookup(settings.ModeFlag).Usage = "Offline, Prism's mode. On a live control plane, a switch to this mode is part of the change."
	session.CompleteFlag(command, "fail-on", session.Choices(riskNames()...))
	flags.BoolVar(&d.readMembers, "read-members", true,
		"Ask members, through clusters/proxy, what they have where an object is new to them.")
	flags.DurationVar(&d.memberTimeout, "member-timeout", members.Patience, "How long a member may take to answer.")
	flags.BoolVar(&d.brief, "brief", false, "Leave out the unified diffs.")
	session.CompleteFlag(command, "delete", (&session.Source{Session: s, Flags: d.Flags}).CompleteTargets)
	command.RunE = func(command *cobra.Command, _ []string) error { return d.run(command.Context()) }
	return command
}

func (d *diff) validate() error {
	hasBase, hasFiles := len(d.basePaths)+len(d.baseKustomizations) > 0, d.HasFiles()
	hasRelease := len(d.previous) > 0 || *d.labels != "" || d.application != ""
	switch inRepo := d.Repo != ""; {
	case d.memberTimeout <= 0:
		return errors.New("--member-timeout must be more than zero")
	case inRepo != (d.baseRef != ""):
		return errors.New("--repo and --base-ref go together, as in --repo . --base-ref origin/main")
	case inRepo && (hasBase || hasRelease || len(d.deletions) > 0 || d.tool.ServerSide):
		return errors.New("--repo has the whole change, so it does not go with --base, --delete, or the flags of a release")
	case inRepo:
	case !hasFiles && len(d.deletions) == 0 && (hasBase || !d.Flags.Changed(settings.ModeFlag)):
		return errors.New("give a change with -f, -k or --delete")
	case !hasBase && (d.Offline || d.prune && !hasRelease):
		return errors.New("--offline and --prune need --base: the files to compare with. Live, --prune takes -l, --previous or --argocd-app")
	case hasBase && (hasRelease || d.tool.ServerSide):
		return errors.New("--previous, --selector, --argocd-app and --server-side need a live control plane, so they do not go with --base")
	case *d.labels != "" && !d.prune:
		return errors.New("--selector goes with --prune")
	case d.tool.ForceConflicts && !d.tool.ServerSide:
		return errors.New("--force-conflicts goes with --server-side")
	case (d.prune || hasRelease) && !hasFiles:
		return errors.New("--prune needs -f or -k: the whole new state")
	case slices.Contains(d.Paths, files.Stdin) && slices.Contains(slices.Concat(d.basePaths, d.previous), files.Stdin):
		return errors.New("only one of -f, --base and --previous can be standard input")
	}
	for _, name := range d.failOn {
		if !slices.ContainsFunc(append(riskNames(), anyRisk, noRisk), func(risk string) bool { return strings.EqualFold(risk, name) }) {
			return fmt.Errorf("--fail-on: %q is not one of %s, %s, %s", name, anyRisk, noRisk, strings.Join(riskNames(), ", "))
		}
	}
	d.Offline, d.tool.Release = hasBase, hasRelease
	return d.CheckRepo()
}

func (d *diff) run(ctx context.Context) error {
	if err := d.validate(); err != nil {
		return err
	}
	if d.Repo != "" {
		return d.runOnRepo(ctx)
	}
	compare := d.againstServer
	if d.Offline {
		compare = d.againstBase
	}
	status, err := compare(ctx)
	if err != nil {
		return err
	}
	d.print(status)
	return d.gate.Exit(status.Verdict)
}

func (d *diff) preview(ctx context.Context, answers *connect.Client, c *change) (*prism.PropagationPreviewStatus, error) {
	spec, err := c.spec()
	if err != nil {
		return nil, err
	}
	spec.FailOn = d.failingRisks()
	answer, err := answers.Preview(ctx, spec)
	if err != nil {
		return nil, c.locate(err)
	}
	status := &answer.Status
	if c.members != nil {
		c.gaps = append(c.gaps, c.members.ask(ctx, status)...)
	}
	d.judge(status, c.gaps...)
	for _, line := range c.notes.Lines() {
		status.Warnings = append(status.Warnings, line+".")
	}
	return status, nil
}

const anyRisk, noRisk = "any", "never"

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

// judge gives a preview some further gaps, and the verdict that --fail-on asks for.
func (d *diff) judge(status *prism.PropagationPreviewStatus, gaps ...prism.Gap) {
	risks := d.failingRisks()
	if verdict.OnPreview(status, risks, gaps...); len(risks) == 0 && len(d.failOn) > 0 {
		status.Verdict = verdict.Of(false, status.Gaps)
	}
}

func (d *diff) print(status *prism.PropagationPreviewStatus) {
	for _, warning := range verdict.OtherWarnings(status.Warnings, status.Gaps) {
		d.Err.Warn(warning)
	}
	if d.output.Value == formatMarkdown {
		PrintMarkdown(d.Out, status, !d.brief)
	} else if !d.output.PrintData(d.Out, status) {
		Print(d.Out, status, !d.brief)
	}
}
