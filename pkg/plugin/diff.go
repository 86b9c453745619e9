package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/plugin/backend"
	"github.com/karmada-prism/prism/pkg/plugin/display"
)

type diff struct {
	*source
	output             *format
	deletions          []string
	basePaths          []string
	baseKustomizations []string
	prune, brief       bool
}

func newDiff(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "diff [-f PATH] [--delete TYPE/NAME]",
		Short: "Show what a change would do in every cluster",
		Long: `Show what applying and deleting objects would do in every cluster, risks first.
Nothing is changed.

Exits 0 if there is no difference, 1 if there is, and 2 on an error.`,
		Example: `  kubectl prism diff -f change.yaml --delete pp/old
  kubectl prism diff --offline --base main/ -f branch/ --prune -o markdown`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	d := &diff{source: addSource(s, command, "The objects to apply"), output: addFormat(command, formatMarkdown)}
	flags := command.Flags()
	flags.StringSliceVar(&d.deletions, "delete", nil, "Objects to delete, as TYPE/NAME.")
	flags.StringArrayVar(&d.basePaths, "base", nil, "Compare with these files or this snapshot, not with a server. Implies --offline.")
	flags.StringArrayVar(&d.baseKustomizations, "base-kustomize", nil, "Like --base, for a folder to build with Kustomize.")
	flags.BoolVar(&d.prune, "prune", false, "Take -f and -k as the whole new state: delete what only the base has.")
	flags.BoolVar(&d.brief, "brief", false, "Leave out the unified diffs.")
	completeFlag(command, "delete", (&source{session: s, settings: d.settings}).completeTargets)
	command.RunE = func(command *cobra.Command, _ []string) error { return d.run(command.Context()) }
	return command
}

func (d *diff) validate() error {
	hasBase, hasFiles := len(d.basePaths)+len(d.baseKustomizations) > 0, len(d.paths)+len(d.kustomizations) > 0
	switch {
	case !hasFiles && len(d.deletions) == 0:
		return errors.New("give a change with -f, -k or --delete")
	case !hasBase && (d.offline || d.prune):
		return errors.New("--offline and --prune need --base: the files to compare with")
	case d.prune && !hasFiles:
		return errors.New("--prune needs -f or -k: the whole new state")
	case slices.Contains(d.paths, files.Stdin) && slices.Contains(d.basePaths, files.Stdin):
		return errors.New("only one of -f and --base can be standard input")
	}
	d.offline = hasBase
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
	status, err := answers.Preview(ctx, spec)
	if err != nil {
		return c.locate(err)
	}
	d.print(&status)
	if display.HasChanges(&status) {
		return errFlagged
	}
	return nil
}

func (d *diff) print(status *prism.PropagationPreviewStatus) {
	for _, warning := range status.Warnings {
		d.errOut.Warn(warning)
	}
	if d.output.value == formatMarkdown {
		d.out.Markdown(status, !d.brief)
	} else if !d.output.printData(d.out, status) {
		d.out.Preview(status, !d.brief)
	}
}

func (d *diff) againstServer(context.Context) (backend.Backend, *change, error) {
	documents, mistakes := d.read(d.paths, d.kustomizations)
	live, namespace, err := d.connect()
	if err != nil {
		return nil, nil, cmp.Or(mistakes, err)
	}
	catalog, err := live.Kinds()
	if err != nil {
		return nil, nil, cmp.Or(mistakes, err)
	}
	badCRDs := catalog.LearnCRDs(documents)
	documents, misplaced := d.place(catalog, documents, namespace)
	if err := files.Join([]error{mistakes, badCRDs, misplaced}); err != nil {
		return nil, nil, err
	}
	c := &change{apply: documents}
	for _, arg := range d.deletions {
		t, err := parseTarget(catalog, namespace, arg)
		if err != nil {
			return nil, nil, fmt.Errorf("--delete: %w", err)
		}
		c.remove(t.kind.Preferred().String(), t.Key)
	}
	return live, c, nil
}

func (d *diff) againstBase(ctx context.Context) (backend.Backend, *change, error) {
	documents, mistakes := d.read(d.paths, d.kustomizations)
	baseDocuments, baseMistakes := d.read(d.basePaths, d.baseKustomizations)
	offline, err := d.load(ctx, baseDocuments, documents, files.Join([]error{mistakes, baseMistakes}))
	if err != nil {
		return nil, nil, err
	}
	base, documents := offline.Documents(), offline.Change()
	c, absent := changeFrom(base, documents)
	if d.prune {
		for _, key := range absent {
			c.remove(base[key].GetAPIVersion(), key)
		}
	} else if unchanged := len(documents) - len(c.apply); len(absent) > 0 && unchanged > len(absent) {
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
	return offline, c, nil
}
